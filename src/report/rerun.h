/* The command that runs just the test behind an escape. */
#pragma once

#include "model/records.h"
#include "report/page.h"

/* Appends a command line for the directory where the run began. False if there can be none. */
bool append_rerun(Buffer *out, const Page *page, const EffectRecord *culprit);
