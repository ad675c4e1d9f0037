#include "report/formats.h"

#include <errno.h>
#include <unistd.h>

enum {
    CHUNK = 64 * 1024
};

/* Once it is seen to be sound, it is copied, so that keys from a later release stay. */
int write_json_report(const Inventory *inventory, const ReportOptions *options, FILE *out,
                      Error *error)
{
    (void)options;
    for (Section section = 0; section < SECTION_COUNT; section++)
        if (inventory_visit(inventory, section, NULL, NULL, error) < 0)
            return -1;
    char chunk[CHUNK];
    for (off_t offset = inventory->start; !ferror(out);) {
        const ssize_t size = TEMP_FAILURE_RETRY(pread(inventory->fd, chunk, sizeof chunk, offset));
        if (size < 0)
            return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read %s", inventory->name);
        if (size == 0)
            break;
        fwrite(chunk, 1, (size_t)size, out);
        offset += size;
    }
    return 0;
}
