/* Joins the surveys of several shards. */
#pragma once

#include "base/error.h"
#include "base/list.h"

#include <jansson.h>

/* Returns NULL, with an error, if a file is no survey or they do not belong together. */
json_t *merge_surveys(const StringList *paths, Error *error);
