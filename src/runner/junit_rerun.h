/* The words that run one JUnit test again, with whichever tool ran the suite. */
#pragma once

#include "runner/runner.h"

bool junit_select_test(Rerun *rerun);
