#include "report/unified.h"

#include "base/buffer.h"

#include <string.h>

enum {
    MOST_EDITS = 1000,
    CONTEXT = 3,
};

typedef struct {
    const char *start;
    int length; /* with its newline, if it has one */
    bool is_edited;
} Line;

typedef struct {
    Line *lines;
    int count;
} Text;

static Text split(const char *rest)
{
    Line *lines = NULL;
    size_t count = 0;
    while (*rest) {
        const char *const end = strchrnul(rest, '\n');
        const int length = (int)(end - rest) + (*end == '\n');
        APPEND(lines, count, (Line){rest, length, false});
        rest += length;
    }
    /* One past the end, so that even an empty text has an array to point into. */
    APPEND(lines, count, (Line){rest, 0, false});
    return (Text){lines, (int)count - 1};
}

static bool same_line(const Line *left, const Line *right)
{
    return left->length == right->length &&
           memcmp(left->start, right->start, (size_t)left->length) == 0;
}

/*
 * Myers's algorithm. Row `edits` of the table says, for each diagonal (lines of `old` less lines of
 * `new`), how far into `old` that many edits can get. Rows grow by two, so row n begins at n * n.
 */
static int *cell(int *table, int edits, int diagonal)
{
    return &table[edits * edits + edits + diagonal];
}

static bool arrives_by_insertion(int *table, int edits, int diagonal)
{
    return diagonal == -edits || (diagonal != edits && *cell(table, edits - 1, diagonal - 1) <
                                                           *cell(table, edits - 1, diagonal + 1));
}

/* Returns the number of edits, or -1 if it is above the limit. */
static int fill_table(const Text *old, const Text *new, int *table)
{
    for (int edits = 0; edits <= MOST_EDITS; edits++) {
        for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
            int x = 0;
            if (edits > 0)
                x = arrives_by_insertion(table, edits, diagonal)
                        ? *cell(table, edits - 1, diagonal + 1)
                        : *cell(table, edits - 1, diagonal - 1) + 1;
            while (x<old->count &&new->count> x - diagonal &&
                   same_line(&old->lines[x], &new->lines[x - diagonal]))
                x++;
            *cell(table, edits, diagonal) = x;
            if (x == old->count && x - diagonal == new->count)
                return edits;
        }
    }
    return -1;
}

static void mark_all(const Text *text)
{
    for (int i = 0; i < text->count; i++)
        text->lines[i].is_edited = true;
}

static void mark_edits(Text old, Text new)
{
    while (old.count > 0 && new.count > 0 && same_line(old.lines, new.lines)) {
        old = (Text){old.lines + 1, old.count - 1};
        new = (Text){new.lines + 1, new.count - 1};
    }
    while (old.count > 0 && new.count > 0 &&
           same_line(&old.lines[old.count - 1], &new.lines[new.count - 1])) {
        old.count--;
        new.count--;
    }
    AUTO_FREE int *table =
        allocate_zeroed((size_t)(MOST_EDITS + 1) * (MOST_EDITS + 1), sizeof(int));
    int edits = fill_table(&old, &new, table);
    if (edits < 0) {
        mark_all(&old);
        mark_all(&new);
    }
    for (int diagonal = old.count - new.count; edits > 0; edits--) {
        const bool is_insertion = arrives_by_insertion(table, edits, diagonal);
        diagonal += is_insertion ? 1 : -1;
        const int x = *cell(table, edits - 1, diagonal);
        (is_insertion ? &new.lines[x - diagonal] : &old.lines[x])->is_edited = true;
    }
}

typedef struct {
    int old;
    int new;
} DiffCursor;

typedef struct {
    Text old;
    Text new;
} Pair;

static bool is_at_end(const Pair *pair, DiffCursor at)
{
    return at.old == pair->old.count && at.new == pair->new.count;
}

static char sign_at(const Pair *pair, DiffCursor at)
{
    if (pair->old.lines[at.old].is_edited)
        return '-';
    return pair->new.lines[at.new].is_edited ? '+' : ' ';
}

static DiffCursor step(const Pair *pair, DiffCursor at)
{
    const char sign = sign_at(pair, at);
    return (DiffCursor){at.old + (sign != '+'), at.new + (sign != '-')};
}

/* Edits belong to one hunk for as long as their contexts touch. */
static DiffCursor end_of_hunk(const Pair *pair, DiffCursor at)
{
    int unedited = 0;
    for (; !is_at_end(pair, at) && unedited <= 2 * CONTEXT; at = step(pair, at))
        unedited = sign_at(pair, at) == ' ' ? unedited + 1 : 0;
    const int surplus = unedited > CONTEXT ? unedited - CONTEXT : 0;
    return (DiffCursor){at.old - surplus, at.new - surplus};
}

static void append_range(Buffer *out, char sign, int start, int end)
{
    buffer_printf(out, " %c%d", sign, end > start ? start + 1 : start);
    if (end - start != 1)
        buffer_printf(out, ",%d", end - start);
}

static void add_hunk(const Pair *pair, DiffCursor at, DiffCursor end, StringList *lines)
{
    Buffer head = {0};
    buffer_append_text(&head, "@@");
    append_range(&head, '-', at.old, end.old);
    append_range(&head, '+', at.new, end.new);
    buffer_append_text(&head, " @@");
    list_add_owned(lines, buffer_take(&head));
    for (; at.old < end.old || at.new < end.new; at = step(pair, at)) {
        const char sign = sign_at(pair, at);
        const Line *const line = sign == '+' ? &pair->new.lines[at.new] : &pair->old.lines[at.old];
        const bool is_whole = line->start[line->length - 1] == '\n';
        list_add_owned(lines, format_text("%c%.*s", sign, line->length - is_whole, line->start));
        if (!is_whole)
            list_add(lines, "\\ No newline at end of file");
    }
}

void unified_diff(const char *before, const char *after, StringList *lines)
{
    const Pair pair = {split(before), split(after)};
    mark_edits(pair.old, pair.new);
    int lead = 0;
    for (DiffCursor at = {0, 0}; !is_at_end(&pair, at);) {
        if (sign_at(&pair, at) == ' ') {
            lead += lead < CONTEXT;
            at = step(&pair, at);
            continue;
        }
        const DiffCursor end = end_of_hunk(&pair, at);
        add_hunk(&pair, (DiffCursor){at.old - lead, at.new - lead}, end, lines);
        at = end;
        lead = 0;
    }
    free(pair.old.lines);
    free(pair.new.lines);
}
