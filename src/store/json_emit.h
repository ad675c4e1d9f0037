/*
 * JSON, appended piece by piece, since jansson can only write a document that it holds whole. Each
 * function adds a member, or with a NULL key an element, and the comma before it if one is due.
 */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "model/schema.h"

#include <stdint.h>
#include <stdio.h>

/* Adds text that is JSON already, or that begins an object or an array. */
void emit_raw(Buffer *out, const char *key, const char *json);

/* Begins a member whose key is a user's text. Its value is to be appended directly. */
void emit_key(Buffer *out, const char *key);

void emit_integer(Buffer *out, const char *key, int64_t number);
void emit_boolean(Buffer *out, const char *key, bool value);

/*
 * NULL becomes null. What is not UTF-8 becomes U+FFFD, and then the member KEY_base64 follows with
 * the exact bytes. These need a key.
 */
void emit_text(Buffer *out, const char *key, const char *text);
void emit_texts(Buffer *out, const char *key, const StringList *texts);

/* Adds nothing for NULL. */
void emit_optional_text(Buffer *out, const char *key, const char *text);

/* Adds nothing for false. */
void emit_flag(Buffer *out, const char *key, bool is_set);

void emit_seconds(Buffer *out, const char *key, Microseconds time);

/* Adds a record as an object; or only its members, to an object that has been begun. */
void emit_record(Buffer *out, const char *key, const Schema *schema, const void *record);
void emit_members(Buffer *out, const Schema *schema, const void *record);

/* Writes all but the last byte, by which the next addition knows whether a comma is due. */
void emit_flush(Buffer *json, FILE *out);
