/* Copies of whole files that are as cheap as the file system allows. */
#pragma once

/*
 * Copies a whole file into an empty one, sharing its blocks if it can and keeping its holes.
 * Returns 0 or a negative errno.
 */
int clone_contents(int from, int to);
