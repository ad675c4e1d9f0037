#include "store/baseline.h"

#include "base/file.h"
#include "base/text.h"
#include "store/field.h"
#include "store/json_emit.h"

#include <fnmatch.h>

enum {
    BASELINE_VERSION = 1
};

static const Identities no_identities;

void baseline_add(Baseline *baseline, const Identities *identities, const EscapeFacts *facts)
{
    const char *const test = facts->test;
    AUTO_FREE char *identity = identity_of_escape(identities, facts);
    if (map_contains(&baseline->escapes, text_key(identity)))
        return;
    Escape *const escape = NEW(Escape);
    *escape = (Escape){
        .op = copy_text(facts->op),
        .appends = facts->appends && identities->rules == IDENTITY_CURRENT,
        .test = test && *test ? identity_of_test(test) : NULL,
        .target = identity_of_target(identities, facts->target),
    };
    map_put(&baseline->escapes, text_key(identity), escape);
}

bool baseline_add_effect(Baseline *baseline, const Identities *identities, const json_t *effect)
{
    const char *const op = field_text(effect, "op");
    AUTO_FREE char *test = field_bytes(effect, "test");
    AUTO_FREE char *target = field_bytes(effect, "target");
    baseline_add(
        baseline, identities,
        &(EscapeFacts){op ? op : "", field_is_true(effect, "appends"), test, target ? target : ""});
    return op && target;
}

bool baseline_add_entries(Baseline *baseline, const json_t *entries)
{
    bool is_sound = json_is_array(entries);
    for (size_t i = 0; is_sound && i < json_array_size(entries); i++)
        is_sound = baseline_add_effect(baseline, &no_identities, json_array_get(entries, i));
    return is_sound;
}

typedef struct {
    Baseline *baseline;
    const Identities *identities;
} Collector;

static void collect_effect(const json_t *effect, void *context)
{
    const Collector *const collector = context;
    if (field_is_true(effect, "escape"))
        baseline_add_effect(collector->baseline, collector->identities, effect);
}

int baseline_add_inventory(Baseline *baseline, const Inventory *inventory, Error *error)
{
    AUTO_IDENTITIES Identities identities = {.rules = baseline->rules};
    if (identities_load(&identities, inventory, error) < 0)
        return -1;
    baseline->rules = identities.rules;
    return inventory_visit(inventory, SECTION_EFFECTS, collect_effect,
                           &(Collector){baseline, &identities}, error);
}

static int add_document(Baseline *baseline, const json_t *document, const char *name, Error *error)
{
    const long long version = field_integer(document, "version", 0);
    if (version > BASELINE_VERSION)
        return FAIL(error, STAGE_USAGE,
                    "%s is a baseline of version %lld, and this unscathed reads version %d; "
                    "upgrade it",
                    name, version, BASELINE_VERSION);
    if (version < 1)
        return FAIL(error, STAGE_USAGE, "%s is not a valid baseline: it has no version", name);
    baseline->rules = identity_rules_of(document);
    if (!baseline_add_entries(baseline, json_object_get(document, "escapes")))
        return FAIL(error, STAGE_USAGE,
                    "%s is not a valid baseline: \"escapes\" must be an array of objects, each "
                    "with an \"op\" and a \"target\"",
                    name);
    return 0;
}

int baseline_load(Baseline *baseline, const char *path, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read %s", path);
    AUTO_INVENTORY Inventory document = {0};
    if (inventory_open_unchecked(fd, path, &document, error) < 0)
        return -1;
    if (same_optional(field_text(document.head, "format"), BASELINE_FORMAT))
        return add_document(baseline, document.head, path, error);
    if (inventory_check(&document, error) < 0)
        return -1;
    return baseline_add_inventory(baseline, &document, error);
}

void baseline_add_difference(Baseline *baseline, const Baseline *all, const Baseline *except)
{
    for (const MapEntry *entry = map_first(&all->escapes); entry; entry = map_next(entry)) {
        const Escape *const escape = map_value(entry);
        if (!map_contains(&except->escapes, text_key(map_key_text(entry))))
            baseline_add(baseline, &no_identities,
                         &(EscapeFacts){escape->op, escape->appends, escape->test, escape->target});
    }
}

static int compare_escapes(const void *left_item, const void *right_item)
{
    const Escape *const left = *(const Escape *const *)left_item;
    const Escape *const right = *(const Escape *const *)right_item;
    int order = strcmp(left->target, right->target);
    if (order == 0)
        order = strcmp(left->test ? left->test : "", right->test ? right->test : "");
    if (order == 0)
        order = strcmp(left->op, right->op);
    return order != 0 ? order : left->appends - right->appends;
}

const Escape **baseline_sorted(const Baseline *baseline)
{
    const Escape **const sorted = allocate_zeroed(baseline_count(baseline) + 1, sizeof(Escape *));
    size_t count = 0;
    for (const MapEntry *entry = map_first(&baseline->escapes); entry; entry = map_next(entry))
        sorted[count++] = map_value(entry);
    qsort(sorted, count, sizeof(Escape *), compare_escapes);
    return sorted;
}

void baseline_emit(Buffer *out, const char *key, const Baseline *baseline)
{
    AUTO_FREE const Escape **sorted = baseline_sorted(baseline);
    emit_raw(out, key, "[");
    for (size_t i = 0; sorted[i]; i++) {
        emit_raw(out, NULL, "\n  {");
        emit_text(out, "target", sorted[i]->target);
        emit_text(out, "op", sorted[i]->op);
        emit_flag(out, "appends", sorted[i]->appends);
        emit_text(out, "test", sorted[i]->test);
        buffer_append_byte(out, '}');
    }
    buffer_append_text(out, sorted[0] ? "\n]" : "]");
}

void baseline_write(const Baseline *baseline, FILE *out)
{
    AUTO_BUFFER Buffer members = {0};
    emit_text(&members, "format", BASELINE_FORMAT);
    emit_integer(&members, "version", BASELINE_VERSION);
    if (baseline->rules == IDENTITY_CURRENT)
        emit_integer(&members, "identity", IDENTITY_VERSION);
    baseline_emit(&members, "escapes", baseline);
    fprintf(out, "{%s}\n", buffer_text(&members));
}

static void free_escape(void *value)
{
    Escape *const escape = value;
    free(escape->op);
    free(escape->test);
    free(escape->target);
    free(escape);
}

/* Only a * is special in a target. */
static bool stands_for(const Escape *loose, const Escape *escape)
{
    AUTO_BUFFER Buffer glob = {0};
    for (const char *at = loose->target; *at; at++)
        buffer_printf(&glob, "%s%c", strchr("?[\\", *at) ? "\\" : "", *at);
    return same_text(loose->op, escape->op) && same_optional(loose->test, escape->test) &&
           fnmatch(buffer_text(&glob), escape->target, FNM_PATHNAME) == 0;
}

static void drop_escapes(Baseline *baseline, const StringList *identities)
{
    for (size_t i = 0; i < identities->count; i++) {
        Escape *const escape = map_remove(&baseline->escapes, text_key(identities->items[i]));
        if (escape)
            free_escape(escape);
    }
}

void baseline_cancel_loosely(Baseline *current, Baseline *first_release)
{
    AUTO_LIST StringList covered = {0};
    AUTO_LIST StringList covering = {0};
    for (const MapEntry *old = map_first(&first_release->escapes); old; old = map_next(old)) {
        for (const MapEntry *entry = map_first(&current->escapes); entry; entry = map_next(entry)) {
            if (!stands_for(map_value(old), map_value(entry)))
                continue;
            list_add(&covered, map_key_text(entry));
            list_add(&covering, map_key_text(old));
        }
    }
    drop_escapes(current, &covered);
    drop_escapes(first_release, &covering);
}

void baseline_free(Baseline *baseline)
{
    map_free(&baseline->escapes, free_escape);
}
