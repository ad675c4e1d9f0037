#include "survey/catalog.h"

#include "base/file.h"
#include "base/text.h"

#include <stdarg.h>

enum {
    REGISTRY_MOST_MEBIBYTES = 512
};

MutationDraft draft_begin(Catalog *catalog, const char *registry, const char *name)
{
    return (MutationDraft){.catalog = catalog,
                           .mutation = {.name = copy_optional(name), .registry = registry},
                           .first_fault = catalog->faults.count};
}

void draft_fault(MutationDraft *draft, const char *format, ...)
{
    char text[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const Mutation *const mutation = &draft->mutation;
    list_add_owned(&draft->catalog->faults,
                   mutation->name && !same_text(mutation->name, mutation->registry)
                       ? format_text("%s: '%s': %s", mutation->registry, mutation->name, text)
                       : format_text("%s: %s", mutation->registry, text));
    draft->is_faulty = true;
}

const SourceFile *draft_source(MutationDraft *draft, const char *file)
{
    Error error;
    const SourceFile *const source = sources_get(&draft->catalog->sources, file, &error);
    if (!source)
        draft_fault(draft, "%s", error.message);
    list_add(&draft->files, source ? source->name : file);
    return source;
}

void draft_finish(MutationDraft *draft)
{
    Catalog *const catalog = draft->catalog;
    Mutation *const mutation = &draft->mutation;
    if (!draft->is_faulty && mutation_changes_nothing(mutation))
        draft_fault(draft, "it changes nothing");
    if (catalog->command->count > 0) {
        list_free(&mutation->command);
        list_add_all(&mutation->command, catalog->command);
    }
    if (draft->is_faulty) {
        APPEND(catalog->faulty.items, catalog->faulty.count,
               (FaultyEntry){take_text(&mutation->name), draft->files, draft->first_fault,
                             catalog->faults.count});
        mutation_free(mutation);
    } else {
        APPEND(catalog->mutations, catalog->count, *mutation);
        list_free(&draft->files);
    }
}

static void load_json(MutationDraft *whole, const char *text)
{
    const char *const path = whole->mutation.registry;
    json_error_t fault;
    json_t *const document = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!document && json_error_code(&fault) == json_error_stack_overflow)
        draft_fault(whole, "it is nested too deeply; the most is %d levels", JSON_PARSER_MAX_DEPTH);
    else if (!document)
        list_add_owned(&whole->catalog->faults, format_text("%s:%d:%d: not valid JSON: %s", path,
                                                            fault.line, fault.column, fault.text));
    else if (json_object_get(document, "schemaVersion") && json_object_get(document, "files"))
        read_mutation_report(whole->catalog, path, document);
    else
        read_replacements(whole->catalog, path, document);
    json_decref(document);
}

static void load_text(MutationDraft *whole, const char *text)
{
    const char *const path = whole->mutation.registry;
    const char first = text[strspn(text, " \t\r\n")];
    if (!first)
        draft_fault(whole, "it is empty");
    else if (ends_with(path, ".diff") || ends_with(path, ".patch") ||
             (!strchr("{[", first) && strstr(text, "\n@@ -")))
        read_unified_diff(whole->catalog, path, text);
    else
        load_json(whole, text);
}

/* Said once for a registry, though it may be true of thousands of its mutations. */
static void check_commands(MutationDraft *whole, size_t first)
{
    const Catalog *const catalog = whole->catalog;
    for (size_t i = first; i < catalog->count; i++) {
        if (catalog->mutations[i].command.count > 0 || catalog->needs_no_command)
            continue;
        draft_fault(whole, "no command runs the tests for '%s'; add -- COMMAND",
                    catalog->mutations[i].name);
        return;
    }
}

static int read_registry(const char *path, Buffer *bytes)
{
    const size_t limit = (size_t)REGISTRY_MOST_MEBIBYTES << 20;
    struct stat info;
    if (stat(path, &info) == 0 && (size_t)info.st_size > limit)
        return -EFBIG;
    return read_file_at(AT_FDCWD, path, limit, bytes);
}

void catalog_load(Catalog *catalog, const char *path)
{
    MutationDraft whole = draft_begin(catalog, path, NULL);
    const size_t first = catalog->count;
    AUTO_BUFFER Buffer bytes = {0};
    const int result = read_registry(path, &bytes);
    const char *const text = buffer_text(&bytes);
    const char *const unmarked = after_prefix(text, BYTE_ORDER_MARK);
    if (result == -EFBIG)
        draft_fault(&whole, "it is larger than %d MiB, the most for a registry; split it",
                    REGISTRY_MOST_MEBIBYTES);
    else if (result < 0)
        draft_fault(&whole, "cannot read it: %s", strerror(-result));
    else if (strlen(text) != bytes.length)
        draft_fault(&whole, "it holds a NUL byte; if it is UTF-16, save it as UTF-8");
    else
        load_text(&whole, unmarked ? unmarked : text);
    check_commands(&whole, first);
}

void catalog_free(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        mutation_free(&catalog->mutations[i]);
    free(catalog->mutations);
    for (size_t i = 0; i < catalog->faulty.count; i++) {
        free(catalog->faulty.items[i].name);
        list_free(&catalog->faulty.items[i].files);
    }
    free(catalog->faulty.items);
    sources_free(&catalog->sources);
    list_free(&catalog->faults);
}
