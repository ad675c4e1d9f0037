#include "fuzz.h"

#include "fs/mounts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = input_as_text(data, size);
    MountTable table = {0};
    mounts_parse(text, &table);
    /* The first mount is the host's only one, and the others are a tracee's. */
    const MountTable host = {.mounts = table.mounts, .count = table.count > 0};
    for (size_t i = 0; i < table.count; i++) {
        const Mount *const mount = &table.mounts[i];
        assert(mounts_find(&table, mount->id) && *mount->root && *mount->point && *mount->type);
        AUTO_FREE char *path = NULL;
        const int result = mounts_translate(&host, mount, mount->point, &path);
        assert(result == 0 || !path);
    }
    mounts_free(&table);
    return 0;
}
