#include "analysis/identity.h"

#include "base/pathname.h"
#include "base/text.h"
#include "model/effect.h"
#include "store/field.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define WORKSPACE_PREFIX "unsc."
#define WORD_ENDS " \t\n\"'`=,;:<>|&()"

enum {
    SHORTEST_PID = 3, /* shorter numbers are in names for many other reasons */
    FIRST_EPHEMERAL_PORT = 32768,
};

static void put_text(Map *map, Key key, char *text)
{
    free(map_put(map, key, text));
}

IdentityRules identity_rules_of(const json_t *head)
{
    return json_object_get(head, "identity") ? IDENTITY_CURRENT : IDENTITY_FIRST_RELEASE;
}

static void add_anchor(Identities *identities, const char *path, const char *stands_for)
{
    if (path && path[0] == '/' && path[1])
        put_text(&identities->anchors, text_key(path), copy_text(stands_for));
}

void identities_set_run_directories(Identities *identities, const char *root, const char *home)
{
    add_anchor(identities, home, "~");
    add_anchor(identities, root, ".");
}

void identities_add_sentinel(Identities *identities, const char *variable, const char *path)
{
    AUTO_FREE char *name = format_text("$%s", variable);
    add_anchor(identities, path, name);
}

void identities_add_command(Identities *identities, int64_t command, pid_t pid)
{
    put_text(&identities->pids, NUMBER_KEY(command), format_text("%d", pid));
}

static char *with_wildcard(const char *name, size_t start, size_t end)
{
    return format_text("%.*s*%s", (int)start, name, name + end);
}

NameSpan last_long_word(const char *name)
{
    NameSpan last = {0};
    for (size_t start = 0, end = 0; name[start]; start = end + (name[end] != '\0')) {
        end = start;
        while (isalnum((unsigned char)name[end]) || name[end] == '_')
            end++;
        if (end - start >= RANDOM_LETTERS)
            last = (NameSpan){start, end};
    }
    return last;
}

static char *without_random_part(const char *name)
{
    const NameSpan random = last_long_word(name);
    return random.end > 0 ? with_wildcard(name, random.start, random.end) : NULL;
}

static char *without_pid(const char *name, const char *pid)
{
    const size_t length = pid ? strlen(pid) : 0;
    for (size_t at = 0; length >= SHORTEST_PID && name[at];) {
        const size_t digits = strspn(name + at, DIGITS);
        if (digits == length && memcmp(name + at, pid, length) == 0)
            return with_wildcard(name, at, at + length);
        at += digits > 0 ? digits : 1;
    }
    return NULL;
}

void identities_add_target(Identities *identities, const char *target, bool is_unique_name,
                           const char *name_pattern, int64_t command)
{
    if (target[0] != '/')
        return;
    const char *const name = path_base(target);
    const bool is_current = identities->rules == IDENTITY_CURRENT;
    const char *const known = is_current && name_pattern ? name_pattern : name;
    AUTO_FREE char *pidless = without_pid(known, map_get(&identities->pids, NUMBER_KEY(command)));
    char *pattern = NULL;
    if (is_current && name_pattern)
        pattern = copy_text(pidless ? pidless : name_pattern);
    else if (!is_current && is_unique_name)
        pattern = without_random_part(pidless ? pidless : name);
    if (pattern && !name_pattern)
        map_put(&identities->plain_names, text_key(target), NULL);
    if (!pattern && !map_contains(&identities->stable_names, text_key(target)))
        pattern = take_text(&pidless);
    if (pattern)
        put_text(&identities->stable_names, text_key(target), pattern);
}

static void learn_sentinel(const json_t *sentinel, void *identities)
{
    const char *const variable = field_text(sentinel, "variable");
    AUTO_FREE char *path = field_bytes(sentinel, "path");
    if (variable)
        identities_add_sentinel(identities, variable, path);
}

static void learn_command(const json_t *command, void *identities)
{
    identities_add_command(identities, field_integer(command, "id", 0),
                           (pid_t)field_integer(command, "pid", 0));
}

void identities_add_effect(Identities *identities, const json_t *effect)
{
    AUTO_FREE char *target = field_bytes(effect, "target");
    AUTO_FREE char *pattern = field_bytes(effect, "name_pattern");
    if (target)
        identities_add_target(identities, target, field_is_true(effect, "unique_name"), pattern,
                              field_integer(effect, "command", 0));
}

static void learn_effect(const json_t *effect, void *identities)
{
    identities_add_effect(identities, effect);
}

static void learn_run_directories(Identities *identities, const json_t *head)
{
    AUTO_FREE char *root = field_bytes(head, "root");
    AUTO_FREE char *home = field_bytes(head, "home");
    identities_set_run_directories(identities, root, home);
}

int identities_load(Identities *identities, const Inventory *inventory, Error *error)
{
    if (identity_rules_of(inventory->head) == IDENTITY_FIRST_RELEASE)
        identities->rules = IDENTITY_FIRST_RELEASE;
    const json_t *const shards = json_object_get(inventory->head, "shards");
    for (size_t i = 0; i < json_array_size(shards); i++)
        learn_run_directories(identities, json_array_get(shards, i));
    learn_run_directories(identities, inventory->head);
    if (inventory_visit(inventory, SECTION_SENTINELS, learn_sentinel, identities, error) < 0 ||
        inventory_visit(inventory, SECTION_COMMANDS, learn_command, identities, error) < 0)
        return -1;
    return inventory_visit(inventory, SECTION_EFFECTS, learn_effect, identities, error);
}

void identities_free(Identities *identities)
{
    map_free(&identities->anchors, free);
    map_free(&identities->stable_names, free);
    map_free(&identities->pids, free);
    map_free(&identities->plain_names, NULL);
}

/* The directory that holds a run's private TMPDIR and its scratch directories. */
static bool is_workspace(const char *name, size_t length)
{
    return length == strlen(WORKSPACE_PREFIX) + RANDOM_LETTERS &&
           after_prefix(name, WORKSPACE_PREFIX);
}

/* Each anchor on the way replaces all that came before it, so the innermost one stays. */
static void append_path(Buffer *out, const Identities *identities, const char *path)
{
    const size_t start = out->length;
    for (const char *name = path; *name == '/';) {
        const size_t length = strcspn(++name, "/");
        const Key so_far = {path, (size_t)(name - path) + length};
        const char *anchor = map_get(&identities->anchors, so_far);
        const char *stable = map_get(&identities->stable_names, so_far);
        if (!anchor && is_workspace(name, length))
            anchor = "(private)";
        if (name == after_prefix(path, "/proc/") && length > 0 && strspn(name, DIGITS) == length)
            stable = "*";
        if (anchor) {
            buffer_truncate(out, start);
            buffer_append_text(out, anchor);
        } else {
            buffer_printf(out, "/%.*s", (int)(stable ? strlen(stable) : length),
                          stable ? stable : name);
        }
        name += length;
    }
}

static void append_target(Buffer *out, const Identities *identities, const char *target)
{
    const char *const port = strrchr(target, ':');
    const char *const path = target_path(target);
    if (path) {
        buffer_append(out, target, (size_t)(path - target));
        append_path(out, identities, path);
    } else if (after_prefix(target, "pid:")) {
        buffer_append_text(out, "pid:*");
    } else if ((after_prefix(target, "tcp:") || after_prefix(target, "udp:")) &&
               strtol(port + 1, NULL, 10) >= FIRST_EPHEMERAL_PORT) {
        buffer_printf(out, "%.*s:*", (int)(port - target), target);
    } else {
        buffer_append_text(out, target);
    }
}

char *identity_of_target(const Identities *identities, const char *target)
{
    Buffer out = {0};
    append_target(&out, identities, target);
    return buffer_take(&out);
}

/* pytest's test_x[1-2]. A bracket in the file's name, before the "::", is no parameter. */
static size_t length_less_parameters(const char *test)
{
    const char *const name = strstr(test, "::");
    const char *const bracket = strchr(name ? name : test, '[');
    return bracket && bracket > test && ends_with(test, "]") ? (size_t)(bracket - test)
                                                             : strlen(test);
}

char *identity_of_test(const char *test)
{
    return copy_prefix(test, length_less_parameters(test));
}

char *identity_of_escape(const Identities *identities, const EscapeFacts *facts)
{
    Buffer out = {0};
    const size_t length = facts->test ? length_less_parameters(facts->test) : 0;
    const bool appends = facts->appends && identities->rules == IDENTITY_CURRENT;
    buffer_printf(&out, "%s%s %zu:%.*s ", facts->op, appends ? "+" : "", length, (int)length,
                  facts->test ? facts->test : "");
    append_target(&out, identities, facts->target);
    return buffer_take(&out);
}

bool identity_is_loose(const Identities *identities, const EscapeFacts *facts)
{
    if (identities->rules == IDENTITY_CURRENT)
        return false;
    AUTO_FREE char *path = copy_text(facts->target);
    bool is_loose = facts->appends || same_text(facts->op, op_name(OP_WRITE));
    do
        is_loose = is_loose || map_contains(&identities->plain_names, text_key(path));
    while (path[0] == '/' && path_climb(path));
    return is_loose;
}

char *identity_of_effect(const Identities *identities, const json_t *effect)
{
    const char *const op = field_text(effect, "op");
    AUTO_FREE char *test = field_bytes(effect, "test");
    AUTO_FREE char *target = field_bytes(effect, "target");
    return identity_of_escape(
        identities,
        &(EscapeFacts){op ? op : "", field_is_true(effect, "appends"), test, target ? target : ""});
}

char *identity_of_change(const Identities *identities, const json_t *change)
{
    const char *const kind = field_text(change, "change");
    AUTO_FREE char *path = field_bytes(change, "path");
    return identity_of_escape(identities,
                              &(EscapeFacts){.op = kind ? kind : "", .target = path ? path : ""});
}

/* In an argument, any longer number may be a pid, a port or a time. */
static void append_less_numbers(Buffer *out, const char *text)
{
    while (*text) {
        const size_t digits = strspn(text, DIGITS);
        const size_t length = digits > 0 ? digits : strcspn(text, DIGITS);
        if (digits >= SHORTEST_PID)
            buffer_append_byte(out, '*');
        else
            buffer_append(out, text, length);
        text += length;
    }
}

/* A word may be a path, a path behind an option as in -o/tmp/x, or a name in `cwd`. */
static void append_word(Buffer *out, const Identities *identities, const char *word,
                        const char *cwd)
{
    const char *const path =
        word[0] == '/' || word[0] == '-' || word[0] == '@' ? strchr(word, '/') : NULL;
    const char *const relative = after_prefix(word, "./");
    AUTO_FREE char *joined = cwd && !path ? path_join(cwd, relative ? relative : word) : NULL;
    AUTO_BUFFER Buffer stable = {0};
    if (path) {
        buffer_append(&stable, word, (size_t)(path - word));
        append_path(&stable, identities, path);
    } else if (joined && *word) {
        append_path(&stable, identities, joined);
    }
    const bool is_changed = path || strchr(buffer_text(&stable), '*');
    append_less_numbers(out, is_changed ? buffer_text(&stable) : word);
}

char *identity_of_command(const Identities *identities, const json_t *command)
{
    AUTO_LIST StringList argv = {0};
    AUTO_FREE char *cwd = field_bytes(command, "cwd");
    Buffer out = {0};
    field_list(command, "argv", &argv);
    for (size_t i = 0; i < argv.count; i++) {
        for (const char *text = argv.items[i]; *text;) {
            AUTO_FREE char *word = copy_prefix(text, strcspn(text, WORD_ENDS));
            append_word(&out, identities, word, cwd);
            text += strlen(word);
            if (*text)
                buffer_append_byte(&out, *text++);
        }
        buffer_append_byte(&out, '\n');
    }
    return buffer_take(&out);
}
