#include "run/anchored.h"

#include "base/pathname.h"
#include "base/text.h"

char *anchored_path(const Anchored *value, const char *home)
{
    const char *const in_home = same_text(value->text, "~") ? "" : after_prefix(value->text, "~/");
    return path_canonical(in_home ? home : value->directory, in_home ? in_home : value->text, true);
}
