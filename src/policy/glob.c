#include "policy/glob.h"

#include "base/text.h"

#include <fnmatch.h>
#include <limits.h>
#include <locale.h>

/* Bit N is set if the first N names can account for the path so far, so nothing backtracks. */
typedef uint64_t Positions;

static Positions position(size_t index)
{
    return (Positions)1 << index;
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return *text == '\0';
}

bool glob_name_matches(const char *pattern, const char *name)
{
    if (*pattern != *name && !strchr("*?[\\", *pattern))
        return false;
    if (is_ascii(name))
        return fnmatch(pattern, name, 0) == 0;

    /* The user's locale must not change what a policy means. */
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    const locale_t previous = uselocale(is_utf8(name) ? utf8 : NULL);
    const bool matches = fnmatch(pattern, name, 0) == 0;
    uselocale(previous);
    return matches;
}

static bool spans(const Glob *glob, size_t index)
{
    return index < glob->names.count && same_text(glob->names.items[index], "**");
}

/* "**" may stand for nothing, except at the end, where it means what is inside. */
static Positions skip_spans(const Glob *glob, Positions positions)
{
    for (size_t i = 0; i + 1 < glob->names.count; i++)
        if ((positions & position(i)) && spans(glob, i))
            positions |= position(i + 1);
    return positions;
}

static Positions advance(const Glob *glob, Positions positions, const char *name, size_t length)
{
    char text[NAME_MAX + 1];
    length = length < NAME_MAX ? length : NAME_MAX;
    memcpy(text, name, length);
    text[length] = '\0';

    Positions next = 0;
    for (size_t i = 0; i < glob->names.count; i++) {
        if (!(positions & position(i)))
            continue;
        if (spans(glob, i))
            next |= position(i) | position(i + 1);
        else if (glob_name_matches(glob->names.items[i], text))
            next |= position(i + 1);
    }
    return skip_spans(glob, next);
}

GlobMatch glob_match(const Glob *glob, const char *path)
{
    const size_t count = glob->names.count;
    const Positions end = position(count);
    Positions positions = skip_spans(glob, position(0));
    GlobMatch match = {0};
    bool has_matched = count == 0;
    bool has_spanned = false;
    const char *name = path;
    for (size_t depth = 0; *name && positions; depth++) {
        const size_t length = strcspn(name, "/");
        has_spanned |= spans(glob, depth);
        positions = advance(glob, positions, name, length);
        if (positions & end) {
            has_matched = true;
            match.length = (size_t)(name - path) + length;
        }
        name += length + (name[length] == '/');
    }
    const bool is_inside = count > 0 && spans(glob, count - 1) && (positions & position(count - 1));
    match.covers = glob->covers_below ? has_matched : (positions & end) != 0;
    match.covers_below = match.covers && (glob->covers_below || is_inside);
    match.may_match_below = (positions & ~end) != 0;
    match.is_on_the_way = match.may_match_below && !has_spanned;
    return match;
}
