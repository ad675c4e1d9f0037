/* The members of an inventory's objects. One of the wrong type counts as missing. */
#pragma once

#include "base/list.h"

#include <jansson.h>
#include <stdint.h>

#define AUTO_JSON __attribute__((cleanup(json_decrefp)))

/* For names and keywords. Returns NULL if it is missing. */
const char *field_text(const json_t *object, const char *key);

/* For paths and arguments: copies of their exact bytes, from KEY_base64 where there is one. */
char *field_bytes(const json_t *object, const char *key);
void field_list(const json_t *object, const char *key, StringList *list);

int64_t field_integer(const json_t *object, const char *key, int64_t fallback);
bool field_is_true(const json_t *object, const char *key);

/* Sets a member to any bytes or to NULL, as `emit_text` writes them. */
void field_set_text(json_t *object, const char *key, const char *text);

/* Does nothing if `from` has no such member. */
void field_copy(json_t *to, const json_t *from, const char *key);

/* JSON text in which, as in emit.h's, nothing is a terminal sequence or a CI system's command. */
char *dump_inert_json(const json_t *value, size_t flags);
