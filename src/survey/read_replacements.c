/* Registries of find-and-replace mutations. */
#include "survey/catalog.h"

#include "base/regex.h"
#include "base/text.h"
#include "store/json_read.h"

#include <ctype.h>

#define SHARED_KEYS "command build expectRed completionMarker progressPattern minTicks "
#define EDIT_KEYS "file find replace allowMultiple "
#define ALL_KEYS SHARED_KEYS EDIT_KEYS "mutations edits name"

/* Prose that is known not to be a slip of the hand, however near it comes to one of ours. */
#define PROSE_KEYS                                                                       \
    "name suite guard why note notes cell proveWith afterRestore comment comments kind " \
    "line title id date"

static char *folded(const char *key)
{
    Buffer out = {0};
    for (; *key; key++)
        if (!strchr("_- ", *key))
            buffer_append_byte(&out, (char)tolower((unsigned char)*key));
    return buffer_take(&out);
}

static char *key_meant_by(const char *key)
{
    AUTO_LIST StringList known = {0};
    list_add_split(&known, ALL_KEYS, " ");
    AUTO_FREE char *typed = folded(key);
    for (size_t i = 0; i < known.count; i++) {
        AUTO_FREE char *candidate = folded(known.items[i]);
        Suggestion suggestion = {.typed = typed};
        suggestion_consider(&suggestion, candidate);
        if (suggestion.best || same_text(typed, candidate))
            return copy_text(known.items[i]);
    }
    return NULL;
}

static void check_keys(MutationDraft *draft, const json_t *object, const char *accepted)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value)
    {
        if (key[0] == '_' || is_one_of(key, accepted) || is_one_of(key, PROSE_KEYS))
            continue;
        AUTO_FREE char *meant = key_meant_by(key);
        if (is_one_of(key, ALL_KEYS))
            draft_fault(draft, "\"%s\" has no effect where it is", key);
        else if (meant)
            draft_fault(draft, "there is no key \"%s\"; did you mean \"%s\"?", key, meant);
    }
}

static const json_t *member(const json_t *object, const char *key)
{
    const json_t *const value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static const char *required_text(MutationDraft *draft, const json_t *object, const char *key)
{
    const char *const text = member_text(object, key);
    if (!text)
        draft_fault(draft, "\"%s\" %s", key, member(object, key) ? "is no string" : "is missing");
    return text;
}

static void read_command(MutationDraft *draft, const json_t *object, const char *key,
                         StringList *argv)
{
    const json_t *const value = member(object, key);
    const char *const script = json_string_value(value);
    if (!value)
        return;
    list_free(argv);
    if (script && script[strspn(script, " \t\r\n")]) {
        list_add(argv, "/bin/sh");
        list_add(argv, "-c");
        list_add(argv, script);
        return;
    }
    member_list(object, key, argv);
    if (argv->count == 0 || argv->count != json_array_size(value) || !argv->items[0][0])
        draft_fault(draft, "\"%s\" must be a shell command, or an array of its words", key);
}

static void read_output_text(MutationDraft *draft, const json_t *object, const char *key,
                             char **field)
{
    if (!member(object, key))
        return;
    const char *const text = required_text(draft, object, key);
    if (text && (!*text || strpbrk(text, "\r\n")))
        draft_fault(draft, "\"%s\" must be a part of one line of output", key);
    replace_text(field, copy_optional(text));
}

static void read_progress(MutationDraft *draft, const json_t *object)
{
    Mutation *const mutation = &draft->mutation;
    const json_t *const ticks = member(object, "minTicks");
    read_output_text(draft, object, "progressPattern", &mutation->progress_pattern);
    if (member(object, "progressPattern") && mutation->progress_pattern) {
        Error error;
        Regex *const regex = regex_compile(mutation->progress_pattern, &error);
        if (!regex)
            draft_fault(draft, "\"progressPattern\" is no regular expression: %s", error.message);
        regex_free(regex);
    }
    if (!ticks)
        return;
    mutation->fewest_ticks = json_integer_value(ticks);
    if (!json_is_integer(ticks) || mutation->fewest_ticks < 0)
        draft_fault(draft, "\"minTicks\" must be a whole number, without quotes");
    else if (!mutation->progress_pattern)
        draft_fault(draft, "\"minTicks\" needs a \"progressPattern\", whose matches it counts");
}

/* What a registry may set for all of its mutations, and each of them for itself. */
static void read_shared(MutationDraft *draft, const json_t *object)
{
    Mutation *const mutation = &draft->mutation;
    read_command(draft, object, "command", &mutation->command);
    read_command(draft, object, "build", &mutation->build);
    read_output_text(draft, object, "expectRed", &mutation->expect_red);
    read_output_text(draft, object, "completionMarker", &mutation->completion_marker);
    read_progress(draft, object);
}

static size_t count_occurrences(const char *text, const char *find)
{
    size_t count = 0;
    for (text = strstr(text, find); text; text = strstr(text + 1, find))
        count++;
    return count;
}

static void replace_all(Mutation *mutation, const SourceFile *source, const char *text,
                        const char *find, const char *replace)
{
    const char *const first = strstr(text, find);
    const char *done = first;
    AUTO_BUFFER Buffer replacement = {0};
    for (const char *next = first; next; next = strstr(done, find)) {
        buffer_append(&replacement, done, (size_t)(next - done));
        buffer_append_text(&replacement, replace);
        done = next + strlen(find);
    }
    mutation_add_edit(mutation, source, (size_t)(first - text), (size_t)(done - text),
                      buffer_text(&replacement));
}

static void apply(MutationDraft *draft, const SourceFile *source, const char *find,
                  const char *replace, bool allows_multiple)
{
    AUTO_FREE char *text = mutation_text(&draft->mutation, source);
    AUTO_FREE char *styled_find = source_style_line_ends(source, find);
    AUTO_FREE char *styled_replace = source_style_line_ends(source, replace);
    const bool is_styled = strstr(text, styled_find) != NULL;
    const size_t count = count_occurrences(text, is_styled ? styled_find : find);
    if (count == 0)
        draft_fault(draft, "\"find\" does not occur in %s", source->name);
    else if (count > 1 && !allows_multiple)
        draft_fault(draft, "\"find\" occurs %zu times in %s; lengthen it, or set \"allowMultiple\"",
                    count, source->name);
    else
        replace_all(&draft->mutation, source, text, is_styled ? styled_find : find,
                    is_styled ? styled_replace : replace);
}

static void read_edit(MutationDraft *draft, const json_t *edit)
{
    const char *const file = required_text(draft, edit, "file");
    const char *const find = required_text(draft, edit, "find");
    const char *const replace = required_text(draft, edit, "replace");
    const json_t *const multiple = member(edit, "allowMultiple");
    const SourceFile *const source = file ? draft_source(draft, file) : NULL;
    if (multiple && !json_is_boolean(multiple))
        draft_fault(draft, "\"allowMultiple\" must be true or false, without quotes");
    if (find && !*find)
        draft_fault(draft, "\"find\" is empty");
    else if (find && same_optional(find, replace))
        draft_fault(draft, "\"replace\" is the same as \"find\"");
    else if (source && find && replace)
        apply(draft, source, find, replace, json_is_true(multiple));
}

static void read_edits(MutationDraft *draft, const json_t *object)
{
    const json_t *const edits = member(object, "edits");
    check_keys(draft, object, edits ? SHARED_KEYS "edits" : SHARED_KEYS EDIT_KEYS "edits");
    if (!edits)
        read_edit(draft, object);
    else if (json_array_size(edits) == 0)
        draft_fault(draft, "\"edits\" must be an array that holds at least one edit");
    for (size_t i = 0; i < json_array_size(edits); i++) {
        check_keys(draft, json_array_get(edits, i), EDIT_KEYS);
        read_edit(draft, json_array_get(edits, i));
    }
}

static void read_mutation(const MutationDraft *whole, const json_t *object, size_t index)
{
    const Mutation *const defaults = &whole->mutation;
    const char *const name = member_text(object, "name");
    AUTO_FREE char *numbered = format_text("mutation %zu", index + 1);
    MutationDraft draft =
        draft_begin(whole->catalog, defaults->registry, name && *name ? name : numbered);
    list_add_all(&draft.mutation.command, &defaults->command);
    list_add_all(&draft.mutation.build, &defaults->build);
    draft.mutation.expect_red = copy_optional(defaults->expect_red);
    draft.mutation.completion_marker = copy_optional(defaults->completion_marker);
    draft.mutation.progress_pattern = copy_optional(defaults->progress_pattern);
    draft.mutation.fewest_ticks = defaults->fewest_ticks;
    if (json_is_object(object)) {
        read_shared(&draft, object);
        read_edits(&draft, object);
    } else {
        draft_fault(&draft, "it is not an object");
    }
    draft_finish(&draft);
}

void read_replacements(Catalog *catalog, const char *registry, const json_t *document)
{
    MutationDraft whole = draft_begin(catalog, registry, NULL);
    const json_t *const mutations =
        json_is_array(document) ? document : member(document, "mutations");
    check_keys(&whole, document, SHARED_KEYS "mutations");
    read_shared(&whole, document);
    if (json_array_size(mutations) == 0)
        draft_fault(&whole, "\"mutations\" must be an array that holds at least one mutation");
    for (size_t i = 0; i < json_array_size(mutations); i++)
        read_mutation(&whole, json_array_get(mutations, i), i);
    mutation_free(&whole.mutation);
}
