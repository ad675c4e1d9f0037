/* One hash over a whole tree: its names, types, modes, owners, contents and link targets. */
#pragma once

#include "model/digest.h"

/* Returns a negative errno if some of the tree cannot be read. */
int fingerprint_tree(int directory, Digest *ret_fingerprint);
