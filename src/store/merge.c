#include "store/merge.h"

#include "store/json_read.h"

#include <sys/param.h>

/* What is added to a shard's numbers, so that they follow those of the shards before it. */
typedef struct {
    Run *shards;
    size_t count;
    CommandId command_offsets[];
} Shards;

typedef struct {
    size_t shard;
    Cursor cursor;
    int64_t seq_offset;
    int64_t highest_seq;
} ShardCursor;

static void shift(CommandId *id, CommandId offset)
{
    *id += *id == NO_COMMAND ? 0 : offset;
}

static void renumber(ShardCursor *at, CommandId offset, AnyRecord *record)
{
    const Schema *const schema = section_schemas[at->cursor.section];
    const Field *const command = schema_find(schema, "command", &(size_t){0});
    if (command)
        shift(field_address(command, record), offset);
    if (at->cursor.section == SECTION_COMMANDS) {
        shift(&record->command.id, offset);
        shift(&record->command.parent, offset);
    } else if (at->cursor.section == SECTION_EFFECTS) {
        if (record->effect.seq > 0 && record->effect.seq <= INT64_MAX - at->seq_offset)
            record->effect.seq += at->seq_offset;
        at->highest_seq = MAX(at->highest_seq, record->effect.seq);
    }
}

static bool next_record(Cursor *cursor, AnyRecord *ret_record)
{
    Run *const run = cursor->run;
    const Shards *const all = run->state;
    ShardCursor *const at = cursor->state ? cursor->state : (cursor->state = NEW(ShardCursor));
    for (; at->shard < all->count && !run->has_failed; at->shard++) {
        Cursor *const inner = &at->cursor;
        inner->run = &all->shards[at->shard];
        inner->section = cursor->section;
        const void *const record = cursor_next(inner);
        if (record) {
            const Schema *const schema = section_schemas[cursor->section];
            AnyRecord borrowed;
            memcpy(&borrowed, record, schema->size);
            renumber(at, all->command_offsets[at->shard], &borrowed);
            if (ret_record)
                record_copy(schema, &borrowed, ret_record);
            return true;
        }
        run->has_failed = run_check(inner->run, &run->failure) < 0;
        cursor_close(inner);
        *inner = (Cursor){0};
        at->seq_offset = at->highest_seq;
    }
    return false;
}

static void end_reading(Cursor *cursor)
{
    cursor_close(&((ShardCursor *)cursor->state)->cursor);
}

static void close_shards(Run *run)
{
    free(run->state);
}

static const Escape *find_among(const Escape *escape, const Escapes *sorted)
{
    return sorted->count > 0
               ? bsearch(escape, sorted->items, sorted->count, sizeof(Escape), compare_escapes)
               : NULL;
}

/* A known escape is gone only if no shard had it. */
static void narrow_gone(Escapes *gone, Escapes *theirs)
{
    size_t kept = 0;
    sort_escapes(theirs);
    for (size_t i = 0; i < gone->count; i++) {
        const Escape *const same = find_among(&gone->items[i], theirs);
        if (same) {
            join_unknown_members(&gone->items[i].unknown, same->unknown);
            gone->items[kept++] = gone->items[i];
        } else {
            record_free(&escape_schema, &gone->items[i]);
        }
    }
    gone->count = kept;
    if (!theirs->items) {
        free(gone->items);
        gone->items = NULL;
    }
}

static void join_head(RunHead *head, RunHead *more)
{
    if (more->started && (!head->started || strcmp(more->started, head->started) < 0))
        replace_text((char **)&head->started, copy_text(more->started));
    if (head->exit.code == 0) {
        record_free(&exit_schema, &head->exit);
        record_copy(&exit_schema, &more->exit, &head->exit);
    }
    head->seconds = MAX(head->seconds, more->seconds);
    head->verdict = MAX(head->verdict, more->verdict);
    head->identity = MIN(head->identity, more->identity);
    head->timed_out |= more->timed_out;
    head->has_landlock &= more->has_landlock;
    head->lists_inputs |= more->lists_inputs;
    head->is_hermetic &= more->is_hermetic;
    head->has_loose_baseline |= more->has_loose_baseline;
    list_add_all(&head->live, &more->live);
    list_add_all(&head->kept, &more->kept);
    list_add_all(&head->directories, &more->directories);
    narrow_gone(&head->gone, &more->gone);
    join_unknown_members(&head->unknown, more->unknown);
}

/* Each shard's own root and home are what its escapes are relative to. */
static void list_shard(RunHead *head, const RunHead *shard)
{
    const ShardRecord own = {shard->argv,   shard->root, shard->home,
                             shard->tmpdir, shard->exit, .verdict = shard->verdict};
    if (shard->shards.count == 0)
        APPEND_COPY(head->shards, shard_schema, &own);
    for (size_t i = 0; i < shard->shards.count; i++)
        APPEND_COPY(head->shards, shard_schema, &shard->shards.items[i]);
}

void runs_merge(Run *shards, size_t count, Run *ret_run)
{
    static const RunSource source = {next_record, end_reading, close_shards};
    Shards *const all = allocate_zeroed(1, sizeof(Shards) + (count + 1) * sizeof(CommandId));
    *all = (Shards){shards, count};
    *ret_run = (Run){.source = &source, .state = all};

    RunHead first = shards[0].head;
    first.id = NULL;
    first.shards.count = 0;
    record_copy(&head_schema, &first, &ret_run->head);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            join_head(&ret_run->head, &shards[i].head);
        list_shard(&ret_run->head, &shards[i].head);
        shards[i].escapes.caches = false; /* there can be any number of them */
        CommandId highest = 0;
        FOR_EACH (CommandRecord, command, &shards[i])
            highest = MAX(highest, command->id);
        all->command_offsets[i + 1] = all->command_offsets[i] + highest;
    }
}
