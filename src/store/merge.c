#include "store/merge.h"

#include "base/text.h"
#include "store/baseline.h"
#include "store/field.h"

#include <sys/param.h>

/* What is added to a shard's numbers, so that they follow those of the shards before it. */
typedef struct {
    int64_t command;
    int64_t seq;
} Offsets;

typedef struct {
    FILE *out;
    Section section;
    Offsets offsets;
    Offsets highest;
    size_t written;
} Copier;

static void write_value(const json_t *value, size_t flags, FILE *out)
{
    AUTO_FREE char *text = dump_inert_json(value, flags | JSON_COMPACT | JSON_REAL_PRECISION(15));
    fputs(text, out);
}

static void shift(json_t *element, const char *key, int64_t offset, int64_t *highest)
{
    int64_t number = field_integer(element, key, 0);
    if (number <= 0 || __builtin_add_overflow(number, offset, &number))
        return;
    json_object_set_new(element, key, json_integer(number));
    *highest = MAX(*highest, number);
}

static void copy_element(const json_t *original, void *context)
{
    Copier *const copier = context;
    AUTO_JSON json_t *element = allocated(json_copy((json_t *)original));
    const bool is_command = copier->section == SECTION_COMMANDS;
    shift(element, is_command ? "id" : "command", copier->offsets.command,
          &copier->highest.command);
    shift(element, "parent", copier->offsets.command, &copier->highest.command);
    shift(element, "seq", copier->offsets.seq, &copier->highest.seq);
    fputs(copier->written++ > 0 ? ",\n" : "\n", copier->out);
    write_value(element, 0, copier->out);
}

static int copy_sections(const Inventory *shards, size_t count, FILE *out, Error *error)
{
    AUTO_FREE int64_t *command_offsets = allocate_zeroed(count, sizeof(int64_t));
    for (Section section = 0; section < SECTION_COUNT; section++) {
        Copier copier = {.out = out, .section = section};
        fprintf(out, ",\n\"%s\":[", section_name(section));
        for (size_t i = 0; i < count; i++) {
            if (section == SECTION_COMMANDS)
                command_offsets[i] = copier.highest.command;
            copier.offsets = (Offsets){command_offsets[i], copier.highest.seq};
            if (inventory_visit(&shards[i], section, copy_element, &copier, error) < 0)
                return -1;
        }
        fputc(']', out);
    }
    return 0;
}

/* One that this release does not know counts as the worst. */
static int verdict_rank(const json_t *head)
{
    const char *const verdict = field_text(head, "verdict");
    return same_optional(verdict, "clean") ? 0 : same_optional(verdict, "incomplete") ? 1 : 2;
}

static void join_lists(json_t *head, const json_t *more, const char *key)
{
    AUTO_FREE char *exact = format_text("%s_base64", key);
    if (json_array_size(json_object_get(more, key)) == 0)
        return;
    json_object_del(head, exact); /* it would no longer be in step */
    if (json_array_extend(json_object_get(head, key), json_object_get(more, key)) < 0)
        json_object_set_new(head, key, json_deep_copy(json_object_get(more, key)));
}

static void join_head(json_t *head, const json_t *more)
{
    const char *const started = field_text(more, "started");
    const char *const earliest = field_text(head, "started");
    if (started && (!earliest || strcmp(started, earliest) < 0))
        field_copy(head, more, "started");
    if (json_number_value(json_object_get(more, "seconds")) >
        json_number_value(json_object_get(head, "seconds")))
        field_copy(head, more, "seconds");
    if (field_integer(json_object_get(head, "exit"), "code", -1) == 0)
        field_copy(head, more, "exit");
    if (verdict_rank(more) > verdict_rank(head))
        field_copy(head, more, "verdict");
    if (field_is_true(more, "timed_out"))
        field_copy(head, more, "timed_out");
    if (!field_is_true(more, "second_wall"))
        field_copy(head, more, "second_wall");
    if (!json_object_get(more, "identity"))
        json_object_del(head, "identity");
    join_lists(head, more, "live");
    join_lists(head, more, "kept");
}

/* Each shard's own root and home are what its escapes are relative to. */
static void list_shard(json_t *list, const json_t *head)
{
    static const char *const keys[] = {"argv", "argv_base64", "root", "root_base64",
                                       "home", "home_base64", "exit", "verdict"};
    if (json_array_extend(list, json_object_get(head, "shards")) == 0)
        return;
    json_t *const shard = allocated(json_object());
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        field_copy(shard, head, keys[i]);
    json_array_append_new(list, shard);
}

/* A known escape is gone only if no shard had it. */
static void write_gone(const Inventory *shards, size_t count, FILE *out)
{
    AUTO_BASELINE Baseline gone = {0};
    for (size_t i = 0; i < count; i++) {
        AUTO_BASELINE Baseline here = {0};
        AUTO_BASELINE Baseline seen = {0};
        if (!baseline_add_entries(&here, json_object_get(shards[i].head, "gone")))
            return;
        baseline_add_difference(&seen, &here, i == 0 ? &here : &gone);
        baseline_free(&gone);
        baseline_add_difference(&gone, &here, &seen);
    }
    AUTO_BUFFER Buffer member = {0};
    baseline_emit(&member, "gone", &gone);
    fprintf(out, ",%s", buffer_text(&member));
}

static void write_head(const Inventory *shards, size_t count, FILE *out)
{
    AUTO_JSON json_t *head = allocated(json_deep_copy(shards[0].head));
    json_t *const list = allocated(json_array());
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            join_head(head, shards[i].head);
        list_shard(list, shards[i].head);
    }
    json_object_set_new(head, "id", json_null());
    json_object_set_new(head, "shards", list);
    json_object_del(head, "gone");
    write_value(head, JSON_EMBED, out);
    write_gone(shards, count, out);
}

int inventories_merge(const Inventory *shards, size_t count, FILE *out, Error *error)
{
    for (size_t i = 1; i < count; i++)
        if (!same_optional(field_text(shards[0].head, "mode"), field_text(shards[i].head, "mode")))
            return FAIL(error, STAGE_USAGE,
                        "%s and %s are of different modes; merge runs of audit, of arm or of watch",
                        shards[0].name, shards[i].name);
    fputc('{', out);
    write_head(shards, count, out);
    if (copy_sections(shards, count, out, error) < 0)
        return -1;
    fputs("}\n", out);
    return 0;
}
