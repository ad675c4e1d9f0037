#include "analysis/identity.h"

#include "analysis/name_form.h"
#include "base/pathname.h"
#include "base/text.h"
#include "model/effect.h"
#include "store/json_read.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define WORKSPACE_PREFIX "unsc."
#define WORKSPACE_ANCHOR "(private)"
#define WORD_ENDS " \t\n\"'`=,;:<>|&()"

enum {
    SHORTEST_PID = 3, /* shorter numbers are in names for many other reasons */
    FIRST_EPHEMERAL_PORT = 32768,
    RANDOM_LETTERS = 6, /* as many as mkstemp and mkdtemp choose */
};

static void put_text(Map *map, Key key, char *text)
{
    free(map_put(map, key, text));
}

static void add_anchor(Identities *identities, const char *path, const char *stands_for)
{
    if (path && path[0] == '/' && path[1])
        put_text(&identities->anchors, text_key(path), copy_text(stands_for));
}

static void add_run_directories(Identities *identities, const char *root, const char *home,
                                const char *tmpdir)
{
    AUTO_FREE char *workspace = tmpdir && tmpdir[0] == '/' ? path_parent(tmpdir) : NULL;
    add_anchor(identities, workspace, WORKSPACE_ANCHOR);
    add_anchor(identities, tmpdir, WORKSPACE_ANCHOR "/tmp"); /* its name in the first release */
    add_anchor(identities, home, "~");
    add_anchor(identities, root, ".");
}

static char *with_wildcard(const char *name, size_t start, size_t end)
{
    return format_text("%.*s*%s", (int)start, name, name + end);
}

/* Where mkstemp's letters would be: the last long run of letters, digits and underscores. */
static char *without_random_part(const char *name)
{
    char *pattern = NULL;
    for (size_t start = 0, end = 0; name[start]; start = end + (name[end] != '\0')) {
        end = start;
        while (isalnum((unsigned char)name[end]) || name[end] == '_' ||
               after_prefix(name + end, REDACTED))
            end += name[end] == '[' ? strlen(REDACTED) : 1;
        if (end - start >= RANDOM_LETTERS)
            replace_text(&pattern, with_wildcard(name, start, end));
    }
    return pattern;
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

static bool is_in_workspace(const Identities *identities, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        if (same_optional(map_get(&identities->anchors, (Key){path, (size_t)(slash - path)}),
                          WORKSPACE_ANCHOR))
            return true;
    return strstr(path, "/" WORKSPACE_PREFIX) != NULL;
}

static void set_varying(Identities *identities, const char *path, const char *pattern)
{
    size_t count = identities->varying.count;
    const size_t index = tally_place(&identities->varying, text_key(path));
    if (index == count)
        APPEND(identities->patterns, count, NULL);
    identities->patterns[index] = map_intern(&identities->pattern_texts, pattern);
}

const char *varying_name(const Identities *identities, const char *path)
{
    const size_t index = tally_find(&identities->varying, text_key(path));
    return index == NOT_TALLIED ? NULL : identities->patterns[index];
}

/* The first release's rules. They also serve in temp space, where a wildcard excuses nothing. */
static void guess_name(Identities *identities, const EffectRecord *effect)
{
    const char *const name = path_base(effect->target);
    const int64_t command = effect->command;
    AUTO_FREE char *pidless = without_pid(name, map_get(&identities->pids, NUMBER_KEY(command)));
    AUTO_FREE char *pattern =
        effect->is_unique_name ? without_random_part(pidless ? pidless : name) : NULL;
    if (pattern && !effect->name_pattern)
        tally_add(&identities->plain, text_key(effect->target));
    if (pattern || (pidless && !varying_name(identities, effect->target)))
        set_varying(identities, effect->target, pattern ? pattern : pidless);
}

/*
 * A cache's entry has a hash for a name, and a log the date. Where the run makes it, that varies,
 * and so it must where the run finds it there. A hash in the checkout is the same everywhere.
 */
static void learn_found_name(Identities *identities, const EffectRecord *effect,
                             const RunHead *head)
{
    AUTO_FREE char *path = copy_text(effect->target);
    const bool is_in_root = head->root && path_below(path, head->root);
    struct tm started = {0};
    const bool has_date = head->started && strptime(head->started, "%Y-%m-%d", &started);
    do {
        AUTO_FREE char *name = copy_text(path_base(path));
        if (!is_in_root)
            mask_hashes(name);
        if (has_date)
            mask_times(name, timegm(&started));
        AUTO_FREE char *pattern = pattern_of_masked(name);
        if (pattern && !varying_name(identities, path))
            set_varying(identities, path, pattern);
    } while (path_climb(path));
}

static void learn_name(Identities *identities, const EffectRecord *effect, const RunHead *head)
{
    const bool is_plain =
        !effect->name_pattern && !effect->is_unique_name && effect->outcome != OUTCOME_FAILED;
    if (identities->rules != IDENTITY_CURRENT ||
        (!effect->is_escape && (is_plain || is_in_workspace(identities, effect->target))))
        guess_name(identities, effect);
    else if (effect->name_pattern)
        set_varying(identities, effect->target, effect->name_pattern);
    const bool writes = op_can_add_name(effect->op) || effect->op == OP_WRITE;
    if (identities->rules == IDENTITY_CURRENT && effect->is_escape && writes && head->mode)
        learn_found_name(identities, effect, head);
}

static void load_anchors_and_pids(Run *run, IdentityRules rules, Identities *ret_identities)
{
    const RunHead *const head = &run->head;
    *ret_identities =
        (Identities){.rules = head->identity < IDENTITY_CURRENT ? IDENTITY_FIRST_RELEASE : rules};
    for (size_t i = 0; i < head->shards.count; i++)
        add_run_directories(ret_identities, head->shards.items[i].root, head->shards.items[i].home,
                            head->shards.items[i].tmpdir);
    add_run_directories(ret_identities, head->root, head->home, head->tmpdir);
    FOR_EACH (SentinelRecord, sentinel, run) {
        AUTO_FREE char *name = format_text("$%s", sentinel->variable ? sentinel->variable : "");
        add_anchor(ret_identities, sentinel->path, name);
    }
    FOR_EACH (CommandRecord, command, run) {
        const int64_t id = command->id;
        put_text(&ret_identities->pids, NUMBER_KEY(id), format_text("%d", command->pid));
    }
}

void identities_load(Run *run, IdentityRules rules, Identities *ret_identities)
{
    load_anchors_and_pids(run, rules, ret_identities);
    FOR_EACH (EffectRecord, effect, run) {
        const char *const path = target_path(effect->target);
        if (path == effect->target)
            learn_name(ret_identities, effect, &run->head);
        else if (path && effect->name_pattern && ret_identities->rules == IDENTITY_CURRENT)
            set_varying(ret_identities, path, effect->name_pattern); /* of a socket's file */
    }
}

void identities_load_for_escapes(Run *run, Identities *ret_identities)
{
    /* A clean run may have escapes too, which its baseline knew. */
    AUTO_CURSOR Cursor cursor = {.run = run, .section = SECTION_EFFECTS};
    if (run->head.verdict != VERDICT_CLEAN || cursor_next_escape(&cursor))
        identities_load(run, IDENTITY_CURRENT, ret_identities);
    else
        load_anchors_and_pids(run, IDENTITY_CURRENT, ret_identities);
}

void identities_free(Identities *identities)
{
    map_free(&identities->anchors, free);
    map_free(&identities->pids, free);
    map_free(&identities->pattern_texts, NULL);
    tally_free(&identities->varying);
    tally_free(&identities->plain);
    free(identities->patterns);
}

/* The directory that holds TMPDIR and the scratch directories, if the run does not name it. */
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
        const size_t varying = tally_find(&identities->varying, so_far);
        const char *stable = varying == NOT_TALLIED ? NULL : identities->patterns[varying];
        if (!anchor && is_workspace(name, length))
            anchor = WORKSPACE_ANCHOR;
        if (name == after_prefix(path, "/proc/") && length > 0 && strspn(name, DIGITS) == length)
            stable = "*";
        if (anchor) {
            buffer_truncate(out, start);
            buffer_append_text(out, anchor);
        } else {
            buffer_append_byte(out, '/');
            buffer_append(out, stable ? stable : name, stable ? strlen(stable) : length);
        }
        name += length;
    }
}

char *identity_of_target(const Identities *identities, const char *target)
{
    Buffer text = {0};
    Buffer *const out = &text;
    const char *const port = strrchr(target, ':');
    const char *const path = target_path(target);
    if (path) {
        buffer_append(out, target, (size_t)(path - target));
        append_path(out, identities, path);
    } else if (after_prefix(target, "pid:") && !after_prefix(target, "pid:*")) {
        buffer_append_text(out, "pid:*");
    } else if ((after_prefix(target, "tcp:") || after_prefix(target, "udp:")) &&
               strtol(port + 1, NULL, 10) >= FIRST_EPHEMERAL_PORT) {
        buffer_printf(out, "%.*s:*", (int)(port - target), target);
    } else {
        buffer_append_text(out, target);
    }
    return buffer_take(out);
}

/* pytest's test_x[1-2]. A bracket in the file's name, before the "::", is no parameter. */
static size_t length_less_parameters(const char *test)
{
    const char *const name = strstr(test, "::");
    const char *const bracket = strchr(name ? name : test, '[');
    return bracket && bracket > test && ends_with(test, "]") ? (size_t)(bracket - test)
                                                             : strlen(test);
}

Escape escape_of(const Identities *identities, const EffectRecord *effect)
{
    const char *const test = effect->test.name;
    const bool is_current = identities->rules == IDENTITY_CURRENT;
    char *target = identity_of_target(identities, effect->target);
    /* One known leak must not excuse that of any other program. */
    if (effect->op == OP_LEAK && effect->detail)
        replace_text(&target, format_text("%s (%s)", target, effect->detail));
    return (Escape){
        .op = effect->op,
        .appends = is_current && effect->appends,
        .truncates = is_current && effect->truncates && effect->op == OP_WRITE,
        .test = test && *test ? copy_prefix(test, length_less_parameters(test)) : NULL,
        .target = target,
    };
}

Escape literal_escape_of(const Identities *identities, const EffectRecord *effect)
{
    Escape escape = escape_of(identities, effect);
    const char *const slash = strrchr(escape.target, '/');
    if (slash && varying_name(identities, effect->target))
        replace_text(&escape.target, format_text("%.*s/%s", (int)(slash - escape.target),
                                                 escape.target, path_base(effect->target)));
    return escape;
}

Escape escape_redacted(const Escape *escape, const Redactor *redactor)
{
    Escape copy;
    record_copy(&escape_schema, escape, &copy);
    if (redactor)
        redact_record(redactor, &escape_schema, &copy);
    if (!same_optional(copy.test, escape->test))
        copy.test[length_less_parameters(copy.test)] = '\0';
    return copy;
}

void escape_free(Escape *escape)
{
    record_free(&escape_schema, escape);
}

char *escape_key(const Escape *escape)
{
    const char *const test = escape->test ? escape->test : "";
    const bool creates = escape->op == OP_CREATE;
    const bool empties = escape->truncates || (creates && !escape->appends);
    return format_text("%s%s%s %zu:%s %s", op_names[creates ? OP_WRITE : escape->op],
                       escape->appends ? "+" : "", empties ? "!" : "", strlen(test), test,
                       escape->target);
}

bool identity_is_loose(const Identities *identities, const EffectRecord *effect)
{
    if (identities->rules == IDENTITY_CURRENT)
        return false;
    AUTO_FREE char *path = copy_text(effect->target);
    bool is_loose = effect->appends || effect->op == OP_WRITE;
    do
        is_loose = is_loose || tally_find(&identities->plain, text_key(path)) != NOT_TALLIED;
    while (path[0] == '/' && path_climb(path));
    return is_loose;
}

char *identity_of_effect(const Identities *identities, const EffectRecord *effect)
{
    AUTO_ESCAPE Escape escape = escape_of(identities, effect);
    return escape_key(&escape);
}

char *identity_of_change(const Identities *identities, const ChangeRecord *change)
{
    AUTO_FREE char *path = identity_of_target(identities, change->path);
    return format_text("%s %s", change_names[change->change], path);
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

char *identity_of_command(const Identities *identities, const CommandRecord *command)
{
    Buffer out = {0};
    for (size_t i = 0; i < command->argv.count; i++) {
        for (const char *text = command->argv.items[i]; *text;) {
            AUTO_FREE char *word = copy_prefix(text, strcspn(text, WORD_ENDS));
            append_word(&out, identities, word, command->cwd);
            text += strlen(word);
            if (*text)
                buffer_append_byte(&out, *text++);
        }
        buffer_append_byte(&out, '\n');
    }
    return buffer_take(&out);
}
