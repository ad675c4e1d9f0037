#include "policy/section.h"

#include "base/text.h"
#include "policy/config_line.h"
#include "policy/glob.h"
#include "policy/spelling.h"

/*
 * Takes one character of a name off the front of *text. A backslash escapes only * [ and ], since
 * it is common in names: App\Tests\SaveTest in PHP, test_x[a\\] in pytest.
 */
static char *take_literal(const char **text)
{
    const char *const start = *text;
    const bool is_pair = start[0] == '\\' && start[1];
    *text += is_pair ? 2 : 1;
    const char *const first = is_pair && strchr("*[]", start[1]) ? start + 1 : start;
    return copy_prefix(first, (size_t)(*text - first));
}

static char *compile(const char *text)
{
    Buffer glob = {0};
    while (*text) {
        if (*text == '*') {
            buffer_append_byte(&glob, *text++);
            continue;
        }
        AUTO_FREE char *literal = take_literal(&text);
        spelling_append_escaped(&glob, literal);
    }
    return buffer_take(&glob);
}

char *section_sample_name(const char *text)
{
    Buffer name = {0};
    while (*text) {
        AUTO_FREE char *literal = take_literal(&text);
        buffer_append_text(&name, literal);
    }
    return buffer_take(&name);
}

const TestSection *sections_add(TestSections *sections, const char *text, const char *origin)
{
    TestSection *section = map_get(&sections->by_text, text_key(text));
    if (!section) {
        section = NEW(TestSection);
        *section = (TestSection){.glob = compile(text), .origin = copy_text(origin)};
        map_put(&sections->by_text, text_key(text), section);
        sections->has_selection = false;
    }
    return section;
}

void sections_select(TestSections *sections, const char *test)
{
    if (!map_first(&sections->by_text) ||
        (sections->has_selection && same_optional(test, sections->selected)))
        return;
    sections->has_selection = true;
    replace_text(&sections->selected, copy_optional(test));
    AUTO_FREE char *name = test ? config_line_squeeze(test) : NULL;
    for (const MapEntry *entry = map_first(&sections->by_text); entry; entry = map_next(entry)) {
        TestSection *const section = map_value(entry);
        section->grants = name && glob_name_matches(section->glob, name);
        section->refuses = !name || section->grants;
        section->has_matched |= section->grants;
    }
}

void sections_select_only(TestSections *sections, const TestSection *only)
{
    sections->has_selection = false;
    for (const MapEntry *entry = map_first(&sections->by_text); entry; entry = map_next(entry)) {
        TestSection *const section = map_value(entry);
        section->grants = section->refuses = section == only;
    }
}

static void free_section(void *value)
{
    TestSection *const section = value;
    free(section->glob);
    free(section->origin);
    free(section);
}

void sections_free(TestSections *sections)
{
    map_free(&sections->by_text, free_section);
    free(sections->selected);
}
