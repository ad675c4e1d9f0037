/* The command that runs just the test behind an escape. */
#pragma once

#include "report/culprit.h"
#include "report/page.h"

/* Appends a command line for the directory where the run began. False if there can be none. */
bool append_rerun(Buffer *out, const Page *page, const Culprit *culprit);
