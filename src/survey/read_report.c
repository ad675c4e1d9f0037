/* A report in the mutation-testing-report format as a registry of all its mutants. */
#include "survey/catalog.h"

#include "base/pathname.h"
#include "base/text.h"
#include "store/json_read.h"

#include <strings.h>

typedef struct {
    Catalog *catalog;
    const char *registry;
    const char *project_root; /* or NULL */
    Columns columns;
    bool is_ours;
} Report;

static bool read_offset(const Report *report, const SourceFile *source, const json_t *edit,
                        const char *key, size_t *ret_offset)
{
    const json_t *const place = json_object_get(json_object_get(edit, "location"), key);
    const Position position = {member_integer(place, "line", 0),
                               .column = member_integer(place, "column", 0)};
    return source_offset(source, position, report->columns, ret_offset);
}

/* Stryker replaces a node of the syntax tree: in `a && b && c`, `a || b` is one operand. */
static bool needs_parentheses(const json_t *edit, const char *following)
{
    following += strspn(following, " \t\r\n");
    return same_optional(member_text(edit, "mutatorName"), "LogicalOperator") &&
           (after_prefix(following, "&&") || after_prefix(following, "??"));
}

static void read_edit(const Report *report, MutationDraft *draft, const SourceFile *source,
                      const json_t *edit)
{
    AUTO_FREE char *replacement = member_bytes(edit, "replacement");
    size_t start = 0;
    size_t end = 0;
    if (!replacement) {
        draft_fault(draft, "it has no \"replacement\"");
    } else if (!read_offset(report, source, edit, "start", &start) ||
               !read_offset(report, source, edit, "end", &end) || end < start) {
        draft_fault(draft, "its \"location\" is no part of %s", source->name);
    } else {
        if (needs_parentheses(edit, source->text + end))
            replace_text(&replacement, format_text("(%s)", replacement));
        mutation_add_edit(&draft->mutation, source, start, end, replacement);
    }
}

/* The format has no mutant that spans files, so our own reports add this key. */
static void read_other_edits(const Report *report, MutationDraft *draft, const json_t *edits)
{
    for (size_t i = 0; i < json_array_size(edits); i++) {
        AUTO_FREE char *file = member_bytes(json_array_get(edits, i), "file");
        const SourceFile *const source = draft_source(draft, file ? file : "");
        for (size_t j = 0; j < draft->mutation.edit_count; j++)
            if (draft->mutation.edits[j].source == source)
                draft_fault(draft, "it has two edits of %s", file);
        if (source && !draft->is_faulty)
            read_edit(report, draft, source, json_array_get(edits, i));
    }
}

static char *name_of(const Report *report, const SourceFile *source, const json_t *mutant)
{
    const char *const mutator = member_text(mutant, "mutatorName");
    const char *const id = member_text(mutant, "id");
    const json_t *const start = json_object_get(json_object_get(mutant, "location"), "start");
    if (report->is_ours && mutator)
        return copy_text(mutator);
    return format_text("%s:%lld %s%s%s", source->name, (long long)member_integer(start, "line", 0),
                       mutator ? mutator : "mutant", id ? " #" : "", id ? id : "");
}

static void read_mutant(const Report *report, const SourceFile *source, const json_t *mutant)
{
    AUTO_FREE char *name = name_of(report, source, mutant);
    MutationDraft draft = draft_begin(report->catalog, report->registry, name);
    draft.mutation.expect_red = copy_optional(member_text(mutant, "expectRed"));
    read_edit(report, &draft, source, mutant);
    read_other_edits(report, &draft, json_object_get(mutant, "otherEdits"));
    draft_finish(&draft);
}

static bool is_current(const SourceFile *source, const json_t *entry)
{
    AUTO_FREE char *theirs = member_bytes(entry, "source");
    AUTO_FREE char *styled = theirs ? source_style_line_ends(source, theirs) : NULL;
    return same_optional(theirs, source->text) || same_optional(styled, source->text);
}

static void read_file_entry(const Report *report, MutationDraft *whole, const char *file,
                            const json_t *entry)
{
    const json_t *const mutants = json_object_get(entry, "mutants");
    const char *const relative =
        file[0] == '/' && report->project_root ? path_below(file, report->project_root) : NULL;
    if (!json_is_array(mutants))
        draft_fault(whole, "%s has no array of \"mutants\"", file);
    if (json_array_size(mutants) == 0)
        return;
    MutationDraft all = draft_begin(report->catalog, report->registry, report->registry);
    const SourceFile *const source = draft_source(&all, relative ? relative : file);
    if (source && !is_current(source, entry))
        draft_fault(&all, "%s is not what the report holds as its \"source\"; make a new report",
                    source->name);
    if (!source || all.is_faulty) {
        draft_finish(&all);
        return;
    }
    list_free(&all.files);
    mutation_free(&all.mutation);
    for (size_t i = 0; i < json_array_size(mutants); i++)
        read_mutant(report, source, json_array_get(mutants, i));
}

void read_mutation_report(Catalog *catalog, const char *registry, const json_t *document)
{
    const char *const framework = member_text(json_object_get(document, "framework"), "name");
    const char *const project_root = member_text(document, "projectRoot");
    const Report report = {
        .catalog = catalog,
        .registry = registry,
        .project_root = project_root && project_root[0] == '/' ? project_root : NULL,
        .columns = framework && strcasecmp(framework, "mull") == 0 ? COLUMNS_BYTES : COLUMNS_UTF16,
        .is_ours = same_optional(framework, "unscathed"),
    };
    MutationDraft whole = draft_begin(catalog, registry, NULL);
    const size_t known = catalog->count + catalog->faults.count;
    const char *file = NULL;
    const json_t *entry = NULL;
    json_object_foreach(json_object_get(document, "files"), file, entry)
    {
        read_file_entry(&report, &whole, file, entry);
    }
    if (catalog->count + catalog->faults.count == known)
        draft_fault(&whole, "the report holds no mutant");
}
