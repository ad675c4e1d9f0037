#include "analysis/varying_names.h"

#include "analysis/accept.h"
#include "analysis/name_form.h"
#include "base/pathname.h"
#include "base/tally.h"
#include "base/text.h"
#include "store/redact.h"

#include <ctype.h>

enum {
    MOST_NAMES = 100000,
    SETTLED = '=', /* in front of a path in a list; the others have a blank */
};

static bool makes_name(const EffectRecord *effect)
{
    return effect->is_escape && record_adds_name(effect) && !strstr(effect->target, REDACTED);
}

bool run_makes_names(Run *run)
{
    FOR_EACH (EffectRecord, effect, run)
        if (makes_name(effect))
            return true;
    return false;
}

/* A name that was judged by its looks may read like a word next time. These never do. */
static bool is_settled(const EffectRecord *effect)
{
    const char *const pattern = effect->name_pattern;
    AUTO_FREE char *name = copy_text(path_base(effect->target));
    if (!pattern || !strchr(pattern, '*') || strlen(name) < strlen(pattern))
        return false;
    size_t host_length = 0;
    const char *const host = find_host_name(name, &host_length);
    if (host)
        memset(name + (host - name), MASKED, host_length);
    const size_t start = strcspn(pattern, "*");
    const size_t end = start + strspn(name + start, "0123456789abcdefABCDEF-_.:T +/");
    return effect->is_unique_name || end + strlen(strrchr(pattern, '*') + 1) >= strlen(name);
}

/* From a test, an op and a directory, to the paths made there that the other run did not make. */
static Map own_names(Run *run, Run *other)
{
    Tally shared = {0};
    Tally seen = {0};
    Map groups = {0};
    size_t count = 0;
    FOR_EACH (EffectRecord, effect, other)
        tally_add(&shared, text_key(effect->target));
    FOR_EACH (EffectRecord, effect, run) {
        if (!makes_name(effect) || tally_find(&shared, text_key(effect->target)) != NOT_TALLIED)
            continue;
        /* A name counts for each test that makes it, since their order may be random. */
        const char *const test = effect->test.name ? effect->test.name : "";
        AUTO_FREE char *making = format_text("%s\n%s", test, effect->target);
        if (!tally_add(&seen, text_key(making)) || ++count > MOST_NAMES)
            continue;
        AUTO_FREE char *parent = path_parent(effect->target);
        AUTO_FREE char *key = format_text("%d %s\n%s", effect->op, test, parent);
        AUTO_FREE char *marked =
            format_text("%c%s", is_settled(effect) ? SETTLED : ' ', effect->target);
        list_add(map_get_or_add(&groups, text_key(key), sizeof(StringList)), marked);
    }
    tally_free(&shared);
    tally_free(&seen);
    return groups;
}

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* What two names share is kept only up to a word's end, since letters also agree by chance. */
static char *glob_for_both(const char *left, const char *right)
{
    const size_t lengths[] = {strlen(left), strlen(right)};
    const size_t shorter = lengths[0] < lengths[1] ? 0 : 1;
    size_t head = 0;
    size_t tail = 0;
    while (left[head] && left[head] == right[head])
        head++;
    while (head > 0 && is_in_word(left[head - 1]))
        head--;
    if (after_prefix(left + head, "tmp") && after_prefix(right + head, "tmp"))
        head += strlen("tmp");
    while (head + tail < lengths[shorter] &&
           left[lengths[0] - tail - 1] == right[lengths[1] - tail - 1])
        tail++;
    while (tail > 0 && is_in_word(left[lengths[0] - tail]))
        tail--;
    if (head + tail >= lengths[shorter])
        return NULL;

    AUTO_BUFFER Buffer one = {0};
    AUTO_BUFFER Buffer other = {0};
    append_glob_of_form(&one, left + head, lengths[0] - head - tail);
    append_glob_of_form(&other, right + head, lengths[1] - head - tail);
    Buffer glob = {0};
    append_glob_literal(&glob, left, head);
    if (same_text(buffer_text(&one), buffer_text(&other))) {
        buffer_append_text(&glob, buffer_text(&one));
    } else {
        for (size_t i = 0; i < (lengths[shorter] - head - tail) / 2; i++)
            buffer_append_byte(&glob, '?');
        buffer_append_byte(&glob, '*');
    }
    append_glob_literal(&glob, left + lengths[0] - tail, tail);
    return buffer_take(&glob);
}

void find_varying_names(Run *first, Run *second, StringList *patterns)
{
    const RunDirectories directories = {.root = first->head.root, .home = first->head.home};
    Map firsts = own_names(first, second);
    Map seconds = own_names(second, first);
    for (const MapEntry *entry = map_first(&firsts); entry; entry = map_next(entry)) {
        const StringList *const ours = map_value(entry);
        const StringList *const theirs = map_get(&seconds, text_key(map_key_text(entry)));
        for (size_t i = 0; theirs && theirs->count == ours->count && i < ours->count; i++) {
            if (*ours->items[i] == SETTLED && *theirs->items[i] == SETTLED)
                continue;
            AUTO_FREE char *glob =
                glob_for_both(path_base(ours->items[i]), path_base(theirs->items[i]));
            AUTO_FREE char *pattern =
                glob ? accept_pattern(&directories, ours->items[i] + 1, glob, false) : NULL;
            if (pattern && !list_contains(patterns, pattern))
                list_add(patterns, pattern);
        }
    }
    list_sort(patterns);
    map_free(&firsts, list_destroy);
    map_free(&seconds, list_destroy);
}
