/* The layout of a record as data, from which it is read, written, copied and freed. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t Microseconds;

typedef enum {
    FIELD_TEXT,
    FIELD_TEXTS, /* a StringList */
    FIELD_INTEGER,
    FIELD_SECONDS, /* Microseconds */
    FIELD_BOOLEAN,
    FIELD_CHOICE, /* an enum; a name that is not known reads as `name_count` */
    FIELD_RECORD,
    FIELD_RECORDS,
    FIELD_UNKNOWN, /* the JSON members that no other field has, as text, so that they are kept */
} FieldType;

/* What JSON has for a field that is NULL, has no items, or has the value `empty`. */
typedef enum {
    EMPTY_IS_OMITTED,
    EMPTY_IS_NULL,
    EMPTY_IS_WRITTEN,
} WhenEmpty;

typedef struct Schema Schema;

typedef struct {
    const char *key; /* NULL in the schema of a bare integer */
    size_t offset;
    size_t size;
    FieldType type;
    WhenEmpty when_empty;
    int64_t empty;
    const char *const *names;
    size_t name_count;
    const Schema *schema;
} Field;

struct Schema {
    const Field *fields;
    size_t count;
    size_t size;
};

/* For the rows of a table, with RECORD_TYPE defined as its struct. */
#define FIELD(kind, name, member, ...)                                                         \
    {                                                                                          \
        (name), offsetof(RECORD_TYPE, member), sizeof(__typeof__(((RECORD_TYPE *)0)->member)), \
            FIELD_##kind, .when_empty = __VA_ARGS__                                            \
    }
#define NAMES(table, count) .names = (table), .name_count = (count)
#define SCHEMA(rows)                                              \
    {                                                             \
        (rows), sizeof(rows) / sizeof(Field), sizeof(RECORD_TYPE) \
    }

/* A FIELD_RECORDS. With no items it is missing if `items` is NULL, and else empty. */
typedef ARRAY_OF(char) RecordArray;

static inline void *field_address(const Field *field, const void *record)
{
    return (char *)record + field->offset;
}

/* For integers, seconds, booleans and choices. */
int64_t field_number(const Field *field, const void *record);
void field_set_number(const Field *field, void *record, int64_t number);
void field_set_choice(const Field *field, void *record, const char *name);

RecordArray field_array(const Field *field, const void *record);

/* Makes the array present. Unless `is_empty`, adds an empty record to it, and returns that. */
void *field_extend_array(const Field *field, void *record, bool is_empty);

bool field_is_empty(const Field *field, const void *record);

/* Returns NULL for an unknown key. Keys mostly come in order, so the search starts at *next. */
const Field *schema_find(const Schema *schema, const char *key, size_t *next);

/* A record from these two, or from a reader, owns its texts and arrays. */
void record_init(const Schema *schema, void *ret_record);
void record_copy(const Schema *schema, const void *record, void *ret_copy);
void record_free(const Schema *schema, void *record);

/* The same for a record that is itself on the heap, or NULL; and for a map of such. */
void *record_clone(const Schema *schema, const void *record) NEVER_NULL;
void record_destroy(const Schema *schema, void *record);
void record_map_free(const Schema *schema, Map *records);
