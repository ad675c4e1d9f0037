/* Makes one finding of a whole tree, or of many files that met the same fate side by side. */
#pragma once

#include "report/finding.h"

void findings_fold(Findings *findings, const Landmarks *landmarks);
