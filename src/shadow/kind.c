#include "shadow/kind.h"

#include <errno.h>

const char full_disk[] = "the disk that holds the shadow is full";
const char split_links[] = "it has other hard links, which do not see the change";

bool is_full(long result)
{
    return result == -ENOSPC || result == -EDQUOT;
}
