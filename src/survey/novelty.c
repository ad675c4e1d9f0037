#include "survey/novelty.h"

#include "base/text.h"
#include "inventory/field.h"
#include "inventory/identity.h"
#include "inventory/survey_file.h"
#include "report/lineage.h"

typedef struct {
    Section section;
    const char *key;
    char *(*identity)(const Identities *identities, const json_t *element);
    const Map *known;
    Map *learned; /* or NULL */
    const Identities *identities;
    json_t *found;
} Sifting;

static void sift(const json_t *element, void *context)
{
    const Sifting *const sifting = context;
    if (sifting->section == SECTION_EFFECTS && !field_is_true(element, "escape"))
        return;
    AUTO_FREE char *identity =
        sifting->identity ? sifting->identity(sifting->identities, element) : NULL;
    if (identity && sifting->learned)
        map_put(sifting->learned, text_key(identity), sifting->learned);
    const bool is_known =
        identity && sifting->known && map_contains(sifting->known, text_key(identity));
    if (sifting->found && !is_known)
        json_array_append(sifting->found, (json_t *)element);
}

/* The command behind an escape need not be among the new ones, so the escape describes it. */
static int name_culprits(const Inventory *inventory, json_t *escapes, Error *error)
{
    Lineage lineage = {0};
    const int result = json_array_size(escapes) > 0 ? lineage_load(&lineage, inventory, error) : 0;
    for (size_t i = 0; i < json_array_size(escapes); i++) {
        json_t *const escape = json_array_get(escapes, i);
        AUTO_BUFFER Buffer text = {0};
        if (lineage_describe(&lineage, field_integer(escape, "command", 0), &text))
            field_set_text(escape, "by", buffer_text(&text));
    }
    lineage_free(&lineage);
    return result;
}

static int sift_all(const Inventory *inventory, Sifting *siftings, size_t count, json_t *outcome,
                    Error *error)
{
    AUTO_IDENTITIES Identities identities = {0};
    if (identities_load(&identities, inventory, error) < 0)
        return -1;
    for (Sifting *sifting = siftings; sifting < siftings + count; sifting++) {
        sifting->identities = &identities;
        if (sifting->key) {
            sifting->found = allocated(json_array());
            json_object_set_new(outcome, sifting->key, sifting->found);
        }
        if (inventory_visit(inventory, sifting->section, sift, sifting, error) < 0)
            return -1;
    }
    return name_culprits(inventory, json_object_get(outcome, "escapes"), error);
}

int familiar_learn(Familiar *familiar, const Inventory *control, json_t *outcome, Error *error)
{
    Sifting siftings[] = {
        {SECTION_EFFECTS, "escapes", identity_of_effect, .learned = &familiar->escapes},
        {SECTION_COMMANDS, NULL, identity_of_command, .learned = &familiar->commands},
        {SECTION_CHANGES, NULL, identity_of_change, .learned = &familiar->changes},
        {SECTION_GAPS, "gaps", .identity = NULL},
    };
    return sift_all(control, siftings, COUNT_OF(siftings), outcome, error);
}

int familiar_compare(const Familiar *familiar, const Inventory *mutant, json_t *outcome,
                     Error *error)
{
    Sifting siftings[] = {
        {SECTION_EFFECTS, "escapes", identity_of_effect, .known = &familiar->escapes},
        {SECTION_COMMANDS, "commands", identity_of_command, .known = &familiar->commands},
        {SECTION_CHANGES, "changes", identity_of_change, .known = &familiar->changes},
        {SECTION_GAPS, "gaps", .identity = NULL},
    };
    return sift_all(mutant, siftings, COUNT_OF(siftings), outcome, error);
}

void familiar_free(Familiar *familiar)
{
    map_free(&familiar->escapes, NULL);
    map_free(&familiar->commands, NULL);
    map_free(&familiar->changes, NULL);
}

static void note_taken_address(const json_t *effect, void *is_taken)
{
    *(bool *)is_taken |= same_optional(field_text(effect, "errno"), "EADDRINUSE");
}

/* A socket with a path lies in its run's own shadow, where no other run can meet it. */
static bool is_shared_socket(const char *target)
{
    static const char *const prefixes[] = {
        "tcp:127.", "udp:127.", "tcp:[::", "udp:[::", "tcp:0.0.0.0:", "udp:0.0.0.0:", "unix:@"};
    for (size_t i = 0; target && i < COUNT_OF(prefixes); i++)
        if (after_prefix(target, prefixes[i]))
            return true;
    return false;
}

bool met_a_neighbour(const Inventory *inventory, const json_t *outcome)
{
    const json_t *const escapes = json_object_get(outcome, "escapes");
    for (size_t i = 0; i < json_array_size(escapes); i++)
        if (is_shared_socket(field_text(json_array_get(escapes, i), "target")))
            return true;
    bool is_taken = false;
    Error ignored;
    inventory_visit(inventory, SECTION_EFFECTS, note_taken_address, &is_taken, &ignored);
    return is_taken;
}
