/* From jansson's values to plain data. A member of the wrong type counts as missing. */
#pragma once

#include "base/list.h"
#include "model/schema.h"

#include <jansson.h>

#define AUTO_JSON __attribute__((cleanup(json_decrefp)))

/* For names and keywords. Returns NULL if it is missing. */
const char *member_text(const json_t *object, const char *key);

/* For paths and arguments: copies of their exact bytes, from KEY_base64 where there is one. */
char *member_bytes(const json_t *object, const char *key);
void member_list(const json_t *object, const char *key, StringList *list);

int64_t member_integer(const json_t *object, const char *key, int64_t fallback);

void record_from_json(const Schema *schema, const json_t *value, void *ret_record);

/* Adds to one record's unknown members those of another that it lacks. */
void join_unknown_members(char **ours, const char *theirs);
