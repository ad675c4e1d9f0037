#include "policy/target.h"

#include "base/pathname.h"
#include "base/text.h"
#include "policy/address_range.h"
#include "policy/spelling.h"

#include <arpa/inet.h>
#include <glob.h>
#include <strings.h>

#define DIGITS "0123456789"

struct RangeRule {
    const char *scheme;
    AddressRange addresses;
    char *port; /* a glob, with its colon */
    RuleHead head;
};

typedef ARRAY_OF(RuleHead) RuleHeads;

typedef struct {
    const char *text;   /* all of it, for messages */
    const char *scheme; /* with its colon */
    const char *rest;
    Anchor anchor;
    StringList *globs;
    RangeRule *range; /* filled in for a range, or NULL where one makes no sense */
} Parse;

static void add_glob(const Parse *parse, const char *literal, const char *wild)
{
    Buffer glob = {0};
    buffer_append_text(&glob, parse->scheme);
    spelling_append_escaped(&glob, literal);
    spelling_append_glob(&glob, wild, "*");
    list_add_owned(parse->globs, buffer_take(&glob));
}

static bool is_made_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

/* Returns an address the way the kernel's bytes are printed, or NULL if it is none. */
static char *normal_address(const char *host)
{
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];
    if (inet_pton(AF_INET, host, &address) == 1)
        return copy_text(host);
    if (host[0] != '[' || !ends_with(host, "]"))
        return NULL;
    AUTO_FREE char *inner = copy_prefix(host + 1, strlen(host) - 2);
    if (inet_pton(AF_INET6, inner, &address) != 1)
        return NULL;
    if (IN6_IS_ADDR_V4MAPPED(&address))
        return copy_text(inet_ntop(AF_INET, &address.s6_addr[12], text, sizeof text));
    return format_text("[%s]", inet_ntop(AF_INET6, &address, text, sizeof text));
}

static int add_range(const Parse *parse, const char *text, const char *port, Error *error)
{
    if (!parse->range)
        return FAIL(error, STAGE_POLICY, "'%s' is a range; name one address in it", parse->text);
    if (address_range_parse(text, parse->text, &parse->range->addresses, error) < 0)
        return -1;
    parse->range->scheme = parse->scheme;
    parse->range->port = copy_text(port);
    return 0;
}

static int add_host(const Parse *parse, const char *host, const char *suffix, Error *error)
{
    if (strchr(host, '/') && host[0] != '/')
        return add_range(parse, host, suffix, error);
    if (strcasecmp(host, "localhost") == 0) {
        add_glob(parse, "127.0.0.1", suffix);
        add_glob(parse, "[::1]", suffix);
        return 0;
    }
    if (strchr(host, '*') &&
        is_made_of(host, host[0] == '[' ? DIGITS "abcdef:.[]*" : DIGITS ".*")) {
        AUTO_FREE char *wild = format_text("%s%s", host, suffix);
        add_glob(parse, "", wild);
        return 0;
    }
    AUTO_FREE char *address = normal_address(host);
    if (!address)
        return FAIL(error, STAGE_POLICY,
                    "'%s' in '%s' is not an address, and names are not looked up; write one such "
                    "as 127.0.0.1, [::1], localhost or *",
                    host, parse->text);
    add_glob(parse, address, suffix);
    return 0;
}

/* Returns the colon before the port in ADDRESS:PORT, or else the end of the text. */
static const char *find_port(const char *text)
{
    const char *const bracket = text[0] == '[' ? strchrnul(text, ']') : text;
    const char *const colon = strrchr(bracket, ':');
    return colon ? colon : text + strlen(text);
}

static int parse_endpoint(const Parse *parse, Error *error)
{
    enum {
        HIGHEST_PORT = 65535
    };
    AUTO_FREE char *rest = spelling_to_literal(parse->rest);
    if (same_text(rest, "*"))
        return add_host(parse, rest, "", error);
    const char *const colon = strrchr(rest, ':');
    if (!colon || rest[0] == '/' || !is_made_of(colon + 1, DIGITS "*") ||
        strtoul(colon + 1, NULL, 10) > HIGHEST_PORT || (colon[1] == '0' && colon[2]))
        return FAIL(error, STAGE_POLICY,
                    "'%s' is not %sADDRESS:PORT, with a port up to 65535 or *; write, say, "
                    "%s127.0.0.1:5432 or %s10.0.0.0/8:*",
                    parse->text, parse->scheme, parse->scheme, parse->scheme);
    AUTO_FREE char *host = copy_prefix(rest, (size_t)(colon - rest));
    return add_host(parse, host, colon, error);
}

/* These protocols have no ports, but a report shows the one that the caller gave. */
static int parse_ip(const Parse *parse, Error *error)
{
    AUTO_FREE char *host = spelling_to_literal(parse->rest);
    const char *const port = find_port(host);
    return *port && is_made_of(port + 1, DIGITS "*") ? parse_endpoint(parse, error)
                                                     : add_host(parse, host, "", error);
}

static int parse_name(const Parse *parse, Error *error)
{
    (void)error;
    add_glob(parse, "", parse->rest);
    return 0;
}

static int parse_pid(const Parse *parse, Error *error)
{
    if (!is_made_of(parse->rest + (parse->rest[0] == '-'), DIGITS "*"))
        return FAIL(error, STAGE_POLICY, "'%s' names no process; write pid:NUMBER or pid:*",
                    parse->text);
    return parse_name(parse, error);
}

/* The part of a path before any wildcard is resolved, as a file's would be. */
static int parse_path(const Parse *parse, Error *error)
{
    const char *path = parse->rest;
    const char *directory = parse->anchor.directory;
    if (after_prefix(path, "~/")) {
        directory = parse->anchor.home;
        path += 1 + strspn(path + 1, "/");
    } else if (path[0] == '~') {
        return FAIL(error, STAGE_POLICY, "'%s' is not expanded; write %s~/ or the full path",
                    parse->text, parse->scheme);
    }
    const char *wild = spelling_find(path, "*");
    while (wild && wild > path && wild[-1] != '/')
        wild--;
    AUTO_FREE char *written = wild ? copy_prefix(path, (size_t)(wild - path)) : copy_text(path);
    AUTO_FREE char *literal = spelling_to_literal(written);
    AUTO_FREE char *start = path_canonical(directory, literal, true);
    const bool is_directory = wild || ends_with(path, "/");
    if (is_directory && !same_text(start, "/"))
        replace_text(&start, format_text("%s/", start));
    if (!wild)
        wild = is_directory ? "*" : "";
    add_glob(parse, start, wild);
    return 0;
}

static int parse_unix(const Parse *parse, Error *error)
{
    return strchr("@*", parse->rest[0]) ? parse_name(parse, error) : parse_path(parse, error);
}

static int parse_program(const Parse *parse, Error *error)
{
    const bool is_path = strchr(parse->rest, '/') && parse->rest[0] != '*';
    return is_path ? parse_path(parse, error) : parse_name(parse, error);
}

typedef struct {
    const char *name;
    TargetKind kind;
    int (*parse)(const Parse *parse, Error *error);
} Scheme;

static const Scheme schemes[] = {
    {"tcp:", TARGET_SOCKET, parse_endpoint}, {"udp:", TARGET_SOCKET, parse_endpoint},
    {"ip:", TARGET_SOCKET, parse_ip},        {"unix:", TARGET_SOCKET, parse_unix},
    {"socket:", TARGET_SOCKET, parse_name},  {"pid:", TARGET_PROCESS, parse_pid},
    {"system:", TARGET_SYSTEM, parse_name},  {"exec:", TARGET_PROGRAM, parse_program},
};

static const Scheme *scheme_of(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (strncasecmp(text, schemes[i].name, strlen(schemes[i].name)) == 0)
            return &schemes[i];
    return NULL;
}

TargetKind target_kind_of(const char *text)
{
    const Scheme *const scheme = scheme_of(text);
    return scheme ? scheme->kind : TARGET_FILE;
}

static int parse_target(const char *text, Anchor anchor, StringList *globs, RangeRule *range,
                        Error *error)
{
    const Scheme *const scheme = scheme_of(text);
    if (!scheme)
        return FAIL(error, STAGE_POLICY, "'%s' names no socket, process or system change", text);
    const Parse parse = {
        .text = text,
        .scheme = scheme->name,
        .rest = text + strlen(scheme->name),
        .anchor = anchor,
        .globs = globs,
        .range = range,
    };
    if (*parse.rest == '\0')
        return FAIL(error, STAGE_POLICY, "'%s' names nothing; write %s* for all", text, text);
    if (spelling_check(text, error) < 0)
        return -1;
    return scheme->parse(&parse, error);
}

int target_parse(const char *text, Anchor anchor, StringList *globs, Error *error)
{
    return parse_target(text, anchor, globs, NULL, error);
}

int target_check_is_path(const char *text, Error *error)
{
    const char *const colon = strrchr(text, ':');
    const bool is_endpoint = colon && !strchr(text, '/') && is_made_of(colon + 1, DIGITS);
    const bool is_url = after_prefix(text + strcspn(text, ":/"), "://");
    if (!is_endpoint && !is_url)
        return 0;
    return FAIL(error, STAGE_POLICY,
                "'%s' looks like a network address; write tcp:ADDRESS:PORT or udp:ADDRESS:PORT, "
                "or ./%s for a file of that name",
                text, text);
}

int target_rules_add(TargetRules *rules, const char *text, Anchor anchor, RuleHead head,
                     Error *error)
{
    AUTO_LIST StringList globs = {0};
    RangeRule range = {.head = head};
    if (parse_target(text, anchor, &globs, &range, error) < 0)
        return -1;
    if (range.scheme)
        APPEND(rules->ranges, rules->range_count, range);
    for (size_t i = 0; i < globs.count; i++) {
        const char *const glob = globs.items[i];
        AUTO_FREE char *literal = spelling_find(glob, "*") ? NULL : spelling_to_literal(glob);
        Map *const map = literal ? &rules->literals : &rules->globs;
        const Key key = text_key(literal ? literal : glob);
        RuleHeads *const heads = map_get_or_add(map, key, sizeof(RuleHeads));
        APPEND(heads->items, heads->count, head);
    }
    return 0;
}

static const char *first_in_force(const RuleHeads *heads)
{
    for (size_t i = 0; heads && i < heads->count; i++)
        if (rule_is_in_force(&heads->items[i]))
            return heads->items[i].description;
    return NULL;
}

static bool is_in_range(const RangeRule *range, const char *target)
{
    const char *const rest = after_prefix(target, range->scheme);
    if (!rest)
        return false;
    const char *const port = find_port(rest);
    AUTO_FREE char *host = copy_prefix(rest, (size_t)(port - rest));
    return glob_name_matches(range->port, port) && address_range_has(&range->addresses, host);
}

static const char *find_as_spelled(const TargetRules *rules, const char *target)
{
    const char *rule = first_in_force(map_get(&rules->literals, text_key(target)));
    for (const MapEntry *entry = map_first(&rules->globs); entry && !rule; entry = map_next(entry))
        if (glob_name_matches(map_key_text(entry), target))
            rule = first_in_force(map_value(entry));
    for (size_t i = 0; i < rules->range_count && !rule; i++)
        if (rule_is_in_force(&rules->ranges[i].head) && is_in_range(&rules->ranges[i], target))
            rule = rules->ranges[i].head.description;
    return rule;
}

const char *target_rules_find(const TargetRules *rules, const char *target)
{
    const char *const rule = find_as_spelled(rules, target);
    const char *const address = after_prefix(target, "ip:");
    if (rule || !address)
        return rule;
    AUTO_FREE char *without_port = copy_prefix(target, (size_t)(find_port(address) - target));
    return find_as_spelled(rules, without_port);
}

void target_rules_list_containers(const TargetRules *rules, StringList *paths)
{
    for (const MapEntry *entry = map_first(&rules->literals); entry; entry = map_next(entry))
        if (after_prefix(map_key_text(entry), "unix:/"))
            list_add_owned(paths, path_parent(map_key_text(entry) + strlen("unix:")));
    for (const MapEntry *entry = map_first(&rules->globs); entry; entry = map_next(entry)) {
        const char *const glob = after_prefix(map_key_text(entry), "unix:");
        if (!glob || glob[0] == '@')
            continue;
        AUTO_FREE char *start = copy_prefix(glob, (size_t)(spelling_find(glob, "*") - glob));
        AUTO_FREE char *literal = spelling_to_literal(start);
        list_add_owned(paths, path_parent(*literal ? literal : "/"));
    }
}

static void add_if_socket(const char *path, StringList *paths)
{
    AUTO_FREE char *real = path_canonical("/", path, true);
    struct stat info;
    if (stat(real, &info) == 0 && S_ISSOCK(info.st_mode) && !list_contains(paths, real))
        list_add(paths, real);
}

void target_rules_list_sockets(const TargetRules *rules, StringList *paths)
{
    for (const MapEntry *entry = map_first(&rules->literals); entry; entry = map_next(entry))
        if (after_prefix(map_key_text(entry), "unix:/"))
            add_if_socket(map_key_text(entry) + strlen("unix:"), paths);
    for (const MapEntry *entry = map_first(&rules->globs); entry; entry = map_next(entry)) {
        glob_t found;
        if (!after_prefix(map_key_text(entry), "unix:/") ||
            glob(map_key_text(entry) + strlen("unix:"), GLOB_NOSORT, NULL, &found) != 0)
            continue;
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_if_socket(found.gl_pathv[i], paths);
        globfree(&found);
    }
}

static void free_heads(void *heads)
{
    free(((RuleHeads *)heads)->items);
    free(heads);
}

void target_rules_free(TargetRules *rules)
{
    map_free(&rules->literals, free_heads);
    map_free(&rules->globs, free_heads);
    for (size_t i = 0; i < rules->range_count; i++)
        free(rules->ranges[i].port);
    free(rules->ranges);
}
