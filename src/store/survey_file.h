/* A survey as JSON. It holds only results, so unlike an inventory it is read whole. */
#pragma once

#include "model/survey.h"

#include <stdio.h>

/* Whether the file says that it is a survey. `fd` must be seekable, here and below. */
bool holds_survey(int fd);

/* Free the survey whatever the result. */
int survey_read(int fd, const char *name, Survey *survey, Error *error);

void survey_write(const Survey *survey, FILE *out);

/* Returns a nameless file that holds the document, or -1 with an error. */
int survey_write_file(const Survey *survey, Error *error);
