#include "model/records.h"

#include <stdio.h>
#include <sys/wait.h>
#include <time.h>

const char *const command_outcome_names[COMMAND_OUTCOME_COUNT + 1] = {"ran", "stubbed", "failed",
                                                                      "unknown"};
const char *const verdict_names[VERDICT_COUNT + 1] = {"clean", "incomplete", "escaped", "unknown"};
static const char *const leak_names[] = {"warn", "fail", "ignore"};
static const char *const named_by_names[] = {NULL,     "marker", "environment",
                                             "thread", "stack",  "argv"};

#define UNKNOWN_KEYS FIELD(UNKNOWN, NULL, unknown, EMPTY_IS_OMITTED)
#define TEST_FIELDS                                             \
    FIELD(TEXT, "test", test.name, EMPTY_IS_NULL),              \
        FIELD(CHOICE, "named_by", test.named_by, EMPTY_IS_NULL, \
              NAMES(named_by_names, NAMED_BY_COUNT)),           \
        FIELD(TEXT, "runner", test.runner, EMPTY_IS_OMITTED),   \
        FIELD(TEXT, "phase", test.phase, EMPTY_IS_OMITTED),     \
        FIELD(TEXT, "test_scope", test.scope, EMPTY_IS_OMITTED)
#define CHOICE(name, member, names, count) \
    FIELD(CHOICE, name, member, EMPTY_IS_OMITTED, .empty = (count), NAMES(names, count))

#define RECORD_TYPE Exit
static const Field exit_fields[] = {
    FIELD(INTEGER, "code", code, EMPTY_IS_OMITTED, .empty = NOT_KNOWN),
    FIELD(INTEGER, "signal", signal, EMPTY_IS_OMITTED),
    UNKNOWN_KEYS,
};
const Schema exit_schema = SCHEMA(exit_fields);

#undef RECORD_TYPE
#define RECORD_TYPE CommandRecord
static const Field command_fields[] = {
    FIELD(INTEGER, "id", id, EMPTY_IS_WRITTEN),
    FIELD(INTEGER, "parent", parent, EMPTY_IS_NULL),
    FIELD(INTEGER, "pid", pid, EMPTY_IS_WRITTEN),
    FIELD(TEXT, "exe", exe, EMPTY_IS_NULL),
    FIELD(TEXT, "cwd", cwd, EMPTY_IS_NULL),
    FIELD(TEXTS, "argv", argv, EMPTY_IS_WRITTEN),
    FIELD(TEXTS, "added", added, EMPTY_IS_OMITTED),
    CHOICE("outcome", outcome, command_outcome_names, COMMAND_OUTCOME_COUNT),
    FIELD(TEXT, "errno", error, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "mentions_home", mentions_home, EMPTY_IS_WRITTEN),
    TEST_FIELDS,
    FIELD(SECONDS, "began", began, EMPTY_IS_OMITTED, .empty = NOT_KNOWN),
    FIELD(SECONDS, "ended", ended, EMPTY_IS_OMITTED, .empty = NOT_KNOWN),
    FIELD(RECORD, "exit", exit, EMPTY_IS_NULL, .schema = &exit_schema),
    UNKNOWN_KEYS,
};
const Schema command_schema = SCHEMA(command_fields);

#undef RECORD_TYPE
#define RECORD_TYPE Frame
static const Field frame_fields[] = {
    FIELD(TEXT, "function", function, EMPTY_IS_NULL),
    FIELD(TEXT, "module", module, EMPTY_IS_NULL),
    FIELD(TEXT, "file", file, EMPTY_IS_NULL),
    FIELD(INTEGER, "line", line, EMPTY_IS_NULL),
    UNKNOWN_KEYS,
};
static const Schema frame_schema = SCHEMA(frame_fields);

static const Field source_line_fields[] = {
    FIELD(TEXT, "file", file, EMPTY_IS_NULL),
    FIELD(INTEGER, "line", line, EMPTY_IS_NULL),
    FIELD(TEXT, "function", function, EMPTY_IS_NULL),
    UNKNOWN_KEYS,
};
static const Schema source_line_schema = SCHEMA(source_line_fields);

#undef RECORD_TYPE
#define RECORD_TYPE EffectRecord
static const Field effect_fields[] = {
    FIELD(INTEGER, "seq", seq, EMPTY_IS_WRITTEN),
    CHOICE("op", op, op_names, OP_COUNT),
    FIELD(CHOICE, "access", access, EMPTY_IS_OMITTED, NAMES(access_names, ACCESS_COUNT)),
    FIELD(TEXT, "target", target, EMPTY_IS_NULL),
    FIELD(TEXT, "other", other, EMPTY_IS_OMITTED),
    FIELD(TEXT, "syscall", syscall, EMPTY_IS_NULL),
    FIELD(TEXT, "as_written", as_written, EMPTY_IS_NULL),
    FIELD(TEXT, "detail", detail, EMPTY_IS_OMITTED),
    FIELD(CHOICE, "type", type, EMPTY_IS_OMITTED, NAMES(file_type_names, TYPE_COUNT)),
    FIELD(INTEGER, "size", size, EMPTY_IS_OMITTED, .empty = NOT_KNOWN),
    FIELD(BOOLEAN, "truncates", truncates, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "appends", appends, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "exchanges", exchanges, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "unique_name", is_unique_name, EMPTY_IS_OMITTED),
    FIELD(TEXT, "name_pattern", name_pattern, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "made_by_run", is_made_by_run, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "escape", is_escape, EMPTY_IS_WRITTEN),
    CHOICE("outcome", outcome, outcome_names, OUTCOME_COUNT),
    FIELD(TEXT, "errno", error, EMPTY_IS_OMITTED),
    FIELD(TEXT, "rule", rule, EMPTY_IS_NULL),
    FIELD(BOOLEAN, "denied", is_denied, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "command", command, EMPTY_IS_NULL),
    TEST_FIELDS,
    FIELD(RECORD, "source", source, EMPTY_IS_NULL, .schema = &source_line_schema),
    FIELD(TEXTS, "from_env", from_env, EMPTY_IS_WRITTEN),
    FIELD(RECORDS, "stack", stack, EMPTY_IS_WRITTEN, .schema = &frame_schema),
    FIELD(SECONDS, "at", at, EMPTY_IS_OMITTED, .empty = NOT_KNOWN),
    FIELD(BOOLEAN, "known", is_known, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "count", count, EMPTY_IS_WRITTEN, .empty = 1),
    FIELD(TEXT, "by", by, EMPTY_IS_OMITTED),
    UNKNOWN_KEYS,
};
const Schema effect_schema = SCHEMA(effect_fields);

#undef RECORD_TYPE
#define RECORD_TYPE StateRecord
static const Field state_fields[] = {
    FIELD(CHOICE, "type", type, EMPTY_IS_OMITTED, NAMES(file_type_names, TYPE_COUNT)),
    FIELD(INTEGER, "size", size, EMPTY_IS_OMITTED, .empty = NOT_KNOWN),
    FIELD(TEXT, "mode", mode, EMPTY_IS_OMITTED),
    FIELD(TEXT, "sha256", sha256, EMPTY_IS_OMITTED),
    FIELD(TEXT, "target", target, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "uid", owner, EMPTY_IS_OMITTED, .empty = NOT_KNOWN),
    FIELD(INTEGER, "gid", group, EMPTY_IS_OMITTED, .empty = NOT_KNOWN),
    UNKNOWN_KEYS,
};
const Schema state_schema = SCHEMA(state_fields);

#undef RECORD_TYPE
#define RECORD_TYPE ChangeRecord
static const Field change_fields[] = {
    FIELD(TEXT, "path", path, EMPTY_IS_NULL),
    CHOICE("change", change, change_names, CHANGE_COUNT),
    FIELD(RECORD, "before", before, EMPTY_IS_NULL, .schema = &state_schema),
    FIELD(RECORD, "after", after, EMPTY_IS_NULL, .schema = &state_schema),
    UNKNOWN_KEYS,
};
const Schema change_schema = SCHEMA(change_fields);

#undef RECORD_TYPE
#define RECORD_TYPE SentinelRecord
static const Field sentinel_fields[] = {
    FIELD(TEXT, "variable", variable, EMPTY_IS_NULL),
    FIELD(TEXT, "path", path, EMPTY_IS_NULL),
    FIELD(TEXT, "state", state, EMPTY_IS_NULL),
    UNKNOWN_KEYS,
};
const Schema sentinel_schema = SCHEMA(sentinel_fields);

#undef RECORD_TYPE
#define RECORD_TYPE LeftoverRecord
static const Field leftover_fields[] = {
    FIELD(TEXT, "target", target, EMPTY_IS_NULL),
    FIELD(INTEGER, "command", command, EMPTY_IS_NULL),
    TEST_FIELDS,
    UNKNOWN_KEYS,
};
const Schema leftover_schema = SCHEMA(leftover_fields);

#undef RECORD_TYPE
#define RECORD_TYPE InputRecord
static const Field input_fields[] = {
    CHOICE("op", access, access_names, ACCESS_COUNT),
    FIELD(TEXT, "target", target, EMPTY_IS_NULL),
    FIELD(BOOLEAN, "found", is_found, EMPTY_IS_WRITTEN),
    FIELD(TEXT, "made_by", made_by, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "escape", is_escape, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "command", command, EMPTY_IS_NULL),
    TEST_FIELDS,
    FIELD(RECORD, "source", source, EMPTY_IS_NULL, .schema = &source_line_schema),
    UNKNOWN_KEYS,
};
const Schema input_schema = SCHEMA(input_fields);

#undef RECORD_TYPE
#define RECORD_TYPE GapRecord
static const Field gap_fields[] = {
    CHOICE("kind", kind, gap_names, GAP_COUNT),
    FIELD(TEXT, "detail", detail, EMPTY_IS_WRITTEN),
    FIELD(INTEGER, "command", command, EMPTY_IS_NULL),
    UNKNOWN_KEYS,
};
const Schema gap_schema = SCHEMA(gap_fields);

#undef RECORD_TYPE
#define RECORD_TYPE NoteRecord
static const Field note_fields[] = {
    FIELD(TEXT, "text", text, EMPTY_IS_WRITTEN),
    FIELD(INTEGER, "command", command, EMPTY_IS_NULL),
    UNKNOWN_KEYS,
};
const Schema note_schema = SCHEMA(note_fields);

#undef RECORD_TYPE
#define RECORD_TYPE Escape
static const Field escape_fields[] = {
    FIELD(TEXT, "target", target, EMPTY_IS_WRITTEN),
    FIELD(CHOICE, "op", op, EMPTY_IS_WRITTEN, .empty = OP_COUNT, NAMES(op_names, OP_COUNT)),
    FIELD(BOOLEAN, "appends", appends, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "truncates", truncates, EMPTY_IS_OMITTED),
    FIELD(TEXT, "test", test, EMPTY_IS_NULL),
    UNKNOWN_KEYS,
};
const Schema escape_schema = SCHEMA(escape_fields);

#undef RECORD_TYPE
#define RECORD_TYPE Survivor
static const Field survivor_fields[] = {
    FIELD(TEXT, "name", name, EMPTY_IS_OMITTED),
    FIELD(TEXT, "file", file, EMPTY_IS_NULL),
    FIELD(TEXT, "original", original, EMPTY_IS_OMITTED),
    FIELD(TEXT, "replacement", replacement, EMPTY_IS_NULL),
};
const Schema survivor_schema = SCHEMA(survivor_fields);

#undef RECORD_TYPE
#define RECORD_TYPE ShardRecord
static const Field shard_fields[] = {
    FIELD(TEXTS, "argv", argv, EMPTY_IS_WRITTEN),
    FIELD(TEXT, "root", root, EMPTY_IS_NULL),
    FIELD(TEXT, "home", home, EMPTY_IS_NULL),
    FIELD(TEXT, "tmpdir", tmpdir, EMPTY_IS_OMITTED),
    FIELD(RECORD, "exit", exit, EMPTY_IS_NULL, .schema = &exit_schema),
    CHOICE("verdict", verdict, verdict_names, VERDICT_COUNT),
    UNKNOWN_KEYS,
};
const Schema shard_schema = SCHEMA(shard_fields);

#undef RECORD_TYPE
#define RECORD_TYPE RunHead
static const Field head_fields[] = {
    FIELD(TEXT, "format", format, EMPTY_IS_NULL),
    FIELD(INTEGER, "version", version, EMPTY_IS_WRITTEN),
    FIELD(INTEGER, "identity", identity, EMPTY_IS_OMITTED),
    FIELD(TEXT, "id", id, EMPTY_IS_NULL),
    FIELD(TEXT, "mode", mode, EMPTY_IS_NULL),
    FIELD(TEXT, "shadow", shadow, EMPTY_IS_NULL),
    FIELD(TEXTS, "live", live, EMPTY_IS_WRITTEN),
    FIELD(TEXTS, "kept", kept, EMPTY_IS_WRITTEN),
    FIELD(TEXTS, "scratch", scratch, EMPTY_IS_OMITTED),
    FIELD(TEXTS, "argv", argv, EMPTY_IS_WRITTEN),
    FIELD(TEXT, "root", root, EMPTY_IS_NULL),
    FIELD(TEXT, "home", home, EMPTY_IS_NULL),
    FIELD(TEXT, "tmpdir", tmpdir, EMPTY_IS_OMITTED),
    FIELD(TEXT, "started", started, EMPTY_IS_NULL),
    FIELD(SECONDS, "seconds", seconds, EMPTY_IS_WRITTEN),
    FIELD(RECORD, "exit", exit, EMPTY_IS_NULL, .schema = &exit_schema),
    FIELD(BOOLEAN, "timed_out", timed_out, EMPTY_IS_WRITTEN),
    FIELD(CHOICE, "leaks", leaks, EMPTY_IS_WRITTEN, NAMES(leak_names, LEAK_CHOICE_COUNT)),
    FIELD(BOOLEAN, "second_wall", has_landlock, EMPTY_IS_WRITTEN),
    FIELD(BOOLEAN, "reads", lists_inputs, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "hermetic", is_hermetic, EMPTY_IS_OMITTED),
    CHOICE("verdict", verdict, verdict_names, VERDICT_COUNT),
    FIELD(INTEGER, "escape_count", escape_count, EMPTY_IS_WRITTEN),
    FIELD(BOOLEAN, "loose_baseline", has_loose_baseline, EMPTY_IS_OMITTED),
    FIELD(RECORDS, "gone", gone, EMPTY_IS_OMITTED, .schema = &escape_schema),
    FIELD(TEXTS, "directories", directories, EMPTY_IS_OMITTED),
    FIELD(RECORDS, "survivors", survivors, EMPTY_IS_OMITTED, .schema = &survivor_schema),
    FIELD(RECORDS, "shards", shards, EMPTY_IS_OMITTED, .schema = &shard_schema),
    UNKNOWN_KEYS,
};
const Schema head_schema = SCHEMA(head_fields);

static int compare_texts(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "");
}

int compare_escapes(const void *left_item, const void *right_item)
{
    const Escape *const left = left_item;
    const Escape *const right = right_item;
    int order = compare_texts(left->target, right->target);
    if (order == 0)
        order = compare_texts(left->test, right->test);
    if (order == 0)
        order = compare_texts(op_names[left->op], op_names[right->op]);
    if (order == 0)
        order = left->appends - right->appends;
    return order != 0 ? order : left->truncates - right->truncates;
}

void sort_escapes(Escapes *escapes)
{
    if (escapes->count > 1)
        qsort(escapes->items, escapes->count, sizeof(Escape), compare_escapes);
}

Exit exit_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? (Exit){.code = NOT_KNOWN, .signal = WTERMSIG(wait_status)}
                                    : (Exit){.code = WEXITSTATUS(wait_status)};
}

const char *errno_name(int error)
{
    static char number[16];
    if (error == UNSEEN_ERROR)
        return "EUNKNOWN";
    if (error == 0 || strerrorname_np(error))
        return error ? strerrorname_np(error) : NULL;
    snprintf(number, sizeof number, "E%d", error);
    return number;
}

EffectRecord effect_record_of(const Effect *effect)
{
    const Place *const place = &effect->place;
    return (EffectRecord){
        .op = effect->op,
        .access = effect->access,
        .target = effect->target,
        .as_written = effect->as_written,
        .detail = effect->detail,
        .type = place->presence == PLACE_OCCUPIED ? file_type_of(place->info.st_mode) : TYPE_NONE,
        .size = place_is(place, S_IFREG) ? place->info.st_size : NOT_KNOWN,
        .truncates = effect->truncates,
        .appends = effect->appends,
        .exchanges = effect->exchanges,
        .is_unique_name = effect->is_unique_name,
        .count = 1,
    };
}

StateRecord state_record_of(const State *state)
{
    StateRecord record;
    record_init(&state_schema, &record);
    if (!state_exists(state))
        return record;
    return (StateRecord){
        .type = file_type_of(state->mode),
        .size = S_ISREG(state->mode) ? state->size : NOT_KNOWN,
        .mode = format_text("%04o", state->mode & ALLPERMS),
        .sha256 =
            digest_is_set(&state->content) ? copy_text(digest_text(&state->content).text) : NULL,
        .target = copy_optional(state->target),
        .owner = state->owner,
        .group = state->group,
    };
}

char *utc_text(time_t time)
{
    struct tm parts = {0};
    char text[32] = "";
    gmtime_r(&time, &parts);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return copy_text(text);
}
