/* What the policy says of reads, beyond the verdict on a hidden one. */
#pragma once

#include "policy/policy.h"
#include "policy/user_places.h"

/* As `user_places_find`, but a runner's cache and the run's own temp space are nobody's. */
Area policy_area_of(const Policy *policy, const char *path);

/*
 * The first call finds them, since most runs judge no reads. The caller may add the toolchains that
 * the run turns out to use.
 */
UserPlaces *policy_user_places(const Policy *policy);

/* Whether an allow-read rule covers the path. A probe may also be on the way to what one covers. */
bool policy_allows_read(Policy *policy, const char *path, Access access, const char *test);

/*
 * Whether the read ends at what every run uses, whichever links lead there: the project, a
 * runner's libraries or cache, or for a probe the way to those, or a file that COMMAND inherited.
 */
bool policy_expects_read(const Policy *policy, const Effect *effect);

/* Whether a hide rule, in any test, may cover the path or an entry below it. */
bool policy_may_hide(Policy *policy, const char *path);

/* Whether a preset says that a runner writes the path, and so no test does. */
bool policy_is_runners_file(Policy *policy, const char *path, const Actor *actor);
