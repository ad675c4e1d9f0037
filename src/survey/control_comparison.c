#include "survey/control_comparison.h"

#include "analysis/command_tree.h"
#include "analysis/identity.h"
#include "base/text.h"
#include "store/field.h"

typedef struct {
    Section section;
    const char *key; /* under which the outcome gets what is not known; NULL for nothing */
    char *(*identity)(const Identities *identities, const json_t *element);
    const Map *known; /* these two may be NULL */
    Map *learned;
    const Identities *identities;
    json_t *found;
} Sieve;

static void sift(const json_t *element, void *context)
{
    const Sieve *const sieve = context;
    if (sieve->section == SECTION_EFFECTS && !field_is_true(element, "escape"))
        return;
    AUTO_FREE char *identity = sieve->identity ? sieve->identity(sieve->identities, element) : NULL;
    if (identity && sieve->learned)
        map_put(sieve->learned, text_key(identity), sieve->learned);
    const bool is_known =
        identity && sieve->known && map_contains(sieve->known, text_key(identity));
    if (sieve->found && !is_known)
        json_array_append(sieve->found, (json_t *)element);
}

/* The command behind an escape need not be among the new ones, so the escape describes it. */
static int name_culprits(const Inventory *inventory, json_t *escapes, Error *error)
{
    CommandTree command_tree = {0};
    const int result =
        json_array_size(escapes) > 0 ? command_tree_load(&command_tree, inventory, error) : 0;
    for (size_t i = 0; i < json_array_size(escapes); i++) {
        json_t *const escape = json_array_get(escapes, i);
        AUTO_BUFFER Buffer text = {0};
        if (command_tree_describe(&command_tree, field_integer(escape, "command", 0), &text))
            field_set_text(escape, "by", buffer_text(&text));
    }
    command_tree_free(&command_tree);
    return result;
}

static int sift_all(const Inventory *inventory, Sieve *sieves, size_t count, json_t *outcome,
                    Error *error)
{
    AUTO_IDENTITIES Identities identities = {0};
    if (identities_load(&identities, inventory, error) < 0)
        return -1;
    for (Sieve *sieve = sieves; sieve < sieves + count; sieve++) {
        sieve->identities = &identities;
        if (sieve->key) {
            sieve->found = allocated(json_array());
            json_object_set_new(outcome, sieve->key, sieve->found);
        }
        if (inventory_visit(inventory, sieve->section, sift, sieve, error) < 0)
            return -1;
    }
    return name_culprits(inventory, json_object_get(outcome, "escapes"), error);
}

int control_identities_learn(ControlIdentities *control_identities, const Inventory *control,
                             json_t *outcome, Error *error)
{
    Sieve sieves[] = {
        {.section = SECTION_EFFECTS,
         .key = "escapes",
         .identity = identity_of_effect,
         .learned = &control_identities->escapes},
        {.section = SECTION_COMMANDS,
         .identity = identity_of_command,
         .learned = &control_identities->commands},
        {.section = SECTION_CHANGES,
         .identity = identity_of_change,
         .learned = &control_identities->changes},
        {.section = SECTION_GAPS, .key = "gaps"},
    };
    return sift_all(control, sieves, COUNT_OF(sieves), outcome, error);
}

int control_identities_compare(const ControlIdentities *control_identities, const Inventory *mutant,
                               json_t *outcome, Error *error)
{
    Sieve sieves[] = {
        {.section = SECTION_EFFECTS,
         .key = "escapes",
         .identity = identity_of_effect,
         .known = &control_identities->escapes},
        {.section = SECTION_COMMANDS,
         .key = "commands",
         .identity = identity_of_command,
         .known = &control_identities->commands},
        {.section = SECTION_CHANGES,
         .key = "changes",
         .identity = identity_of_change,
         .known = &control_identities->changes},
        {.section = SECTION_GAPS, .key = "gaps"},
    };
    return sift_all(mutant, sieves, COUNT_OF(sieves), outcome, error);
}

void control_identities_free(ControlIdentities *control_identities)
{
    map_free(&control_identities->escapes, NULL);
    map_free(&control_identities->commands, NULL);
    map_free(&control_identities->changes, NULL);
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

bool met_another_run(const Inventory *inventory, const json_t *outcome)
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
