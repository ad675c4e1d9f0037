/* Joins the surveys of several shards. */
#pragma once

#include "base/error.h"
#include "model/survey.h"

/* Fails if a file is no survey or they do not belong together. Free the survey anyway. */
int merge_surveys(const StringList *paths, Survey *ret_survey, Error *error);
