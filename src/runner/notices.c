#include "runner/notices.h"

#include "base/memory.h"
#include "base/pathname.h"
#include "base/text.h"
#include "tracee/memory.h"

#include <sys/param.h>

enum {
    LARGEST_NOTICE = 16384,
    MOST_NOTICES = 65536,
};

static const char field_end[] = "\037";

static void remove_at(Notices *notices, size_t index)
{
    free(notices->items[index].place.path);
    notices->count--;
    memmove(&notices->items[index], &notices->items[index + 1],
            (notices->count - index) * sizeof *notices->items);
}

void notices_add(Notices *notices, pid_t tid, const NoticePlace *place)
{
    for (size_t i = notices->count; i-- > 0;) {
        const PlacedNotice *const old = &notices->items[i];
        if (old->place.address == place->address ||
            (!place->path && !old->place.path && old->tid == tid))
            remove_at(notices, i);
    }
    const PlacedNotice added = {{place->address, place->size, copy_optional(place->path)},
                                place->path ? 0 : tid};
    if (notices->count < MOST_NOTICES)
        APPEND(notices->items, notices->count, added);
    else
        free(added.place.path);
}

static const PlacedNotice *find_own(const Notices *notices, pid_t tid)
{
    for (size_t i = 0; i < notices->count; i++)
        if (!notices->items[i].place.path && notices->items[i].tid == tid)
            return &notices->items[i];
    return NULL;
}

void notices_end_thread(Notices *notices, pid_t tid)
{
    const PlacedNotice *const own = find_own(notices, tid);
    if (own)
        remove_at(notices, (size_t)(own - notices->items));
}

void notices_fork(const Notices *parent, pid_t forking, pid_t child, Notices *ret_notices)
{
    const PlacedNotice *const own = find_own(parent, forking);
    *ret_notices = (Notices){0};
    if (own)
        notices_add(ret_notices, child, &own->place);
}

static const char *known_phase(const char *phase)
{
    static const char *const phases[] = {"setup", "call", "teardown"};
    for (size_t i = 0; i < COUNT_OF(phases); i++)
        if (same_text(phase, phases[i]))
            return phases[i];
    return NULL;
}

static void take_field(Notice *notice, const char *key, const char *value)
{
    Frame *const frame =
        notice->frames.count > 0 ? &notice->frames.frames[notice->frames.count - 1] : NULL;
    if (same_text(key, "test")) {
        notice->is_given = true;
        replace_text(&notice->test.name, *value ? copy_text(value) : NULL);
        notice->test.named_by = NAMED_BY_MARKER;
    } else if (same_text(key, "runner")) {
        notice->test.runner = value;
    } else if (same_text(key, "phase")) {
        notice->test.phase = known_phase(value);
    } else if (same_text(key, "scope")) {
        replace_text(&notice->test.scope, *value ? copy_text(value) : NULL);
    } else if (same_text(key, "runs")) {
        notice->runs_test = true;
    } else if (same_text(key, "call")) {
        notice->call = value;
    } else if (same_text(key, "file")) {
        APPEND(notice->frames.frames, notice->frames.count, (Frame){.file = copy_text(value)});
    } else if (same_text(key, "line") && frame) {
        frame->line = (unsigned)strtoul(value, NULL, 10);
    } else if (same_text(key, "function") && frame) {
        replace_text(&frame->function, *value ? copy_text(value) : NULL);
    }
}

static char *read_text(pid_t tid, const NoticePlace *place)
{
    char *text = NULL;
    return memory_read_string(tid, place->address, MIN(place->size, LARGEST_NOTICE), &text) < 0
               ? NULL
               : text;
}

/* Returns false for one that is empty. Another thread may be changing one that is not `tid`'s. */
static bool read_notice(const PlacedNotice *placed, pid_t tid, Notice *ret_notice)
{
    AUTO_FREE char *text = read_text(tid, &placed->place);
    const bool is_own = !placed->place.path && placed->tid == tid;
    AUTO_FREE char *again = text && *text && !is_own ? read_text(tid, &placed->place) : NULL;
    *ret_notice = (Notice){0};
    if (!text || !*text || (!is_own && !same_optional(text, again)))
        return false;
    char *rest = ret_notice->text = take_text(&text);
    for (char *field; (field = strsep(&rest, field_end));) {
        const char *const key = strsep(&field, "=");
        take_field(ret_notice, key, field ? field : "");
    }
    return true;
}

/* mkdtemp adds to the path that it is given, and a recursive mkdir makes its parents. */
static bool is_about(const char *path, const Call *call)
{
    for (size_t i = 0; i < call->effect_count; i++) {
        const Effect *const effect = &call->effects[i];
        const char *const written = effect->as_written ? effect->as_written : effect->target;
        if (same_text(written, path) || same_text(effect->target, path))
            return true;
        const char *const added = after_prefix(written, path);
        const char *const below = after_prefix(path, written);
        if (effect->op == OP_MKDIR &&
            ((added && strlen(added) == strlen("XXXXXX")) || (below && *below == '/')))
            return true;
    }
    return false;
}

/* A pool takes calls in order, but two of its threads can overtake each other. */
static bool read_handed_over(Notices *notices, pid_t tid, const Call *call, Notice *ret_notice)
{
    PlacedNotice *chosen = NULL;
    bool is_ambiguous = false;
    for (size_t i = 0; i < notices->count; i++) {
        PlacedNotice *const placed = &notices->items[i];
        AUTO_NOTICE Notice notice = {0};
        if (!placed->place.path || (placed->tid != 0 && placed->tid != tid) ||
            !is_about(placed->place.path, call) || !read_notice(placed, tid, &notice))
            continue;
        if (chosen && chosen->tid == 0) {
            is_ambiguous |= !same_optional(notice.call, ret_notice->call) &&
                            !same_optional(notice.test.name, ret_notice->test.name);
            continue;
        }
        chosen = placed;
        notice_free(ret_notice);
        *ret_notice = notice;
        notice = (Notice){0};
    }
    if (chosen)
        chosen->tid = tid;
    if (is_ambiguous) {
        notice_free(ret_notice);
        ret_notice->is_given = true;
    }
    return chosen != NULL;
}

/* A thread that no test owns works for the test that is running, if there is just one. */
static void take_running_test(const Notices *notices, pid_t tid, Notice *notice)
{
    for (size_t i = 0; i < notices->count; i++) {
        const PlacedNotice *const placed = &notices->items[i];
        AUTO_NOTICE Notice other = {0};
        if (placed->place.path || placed->tid == tid || !read_notice(placed, tid, &other) ||
            !other.runs_test)
            continue;
        if (notice->is_given) {
            test_name_free(&notice->test);
            return;
        }
        notice->is_given = true;
        test_name_free(&notice->test);
        test_name_copy(&other.test, &notice->test);
        notice->call = NULL;
        replace_text(&notice->text, take_text(&other.text));
    }
}

void notices_read(Notices *notices, pid_t tid, const Call *call, Notice *ret_notice)
{
    const PlacedNotice *const own = find_own(notices, tid);
    *ret_notice = (Notice){0};
    if (own)
        read_notice(own, tid, ret_notice);
    else if (call)
        read_handed_over(notices, tid, call, ret_notice);
    if (!ret_notice->is_given)
        take_running_test(notices, tid, ret_notice);
}

void notices_free(Notices *notices)
{
    while (notices->count > 0)
        remove_at(notices, notices->count - 1);
    free(notices->items);
    notices->items = NULL;
}

void notice_free(Notice *notice)
{
    test_name_free(&notice->test);
    stack_free(&notice->frames);
    free(notice->text);
    *notice = (Notice){0};
}
