#include "report/output.h"

#include "base/file.h"
#include "base/pathname.h"
#include "report/formats.h"

enum {
    LARGEST_OUTPUT = 16 * 1024 * 1024
};

char *output_path_beside(const char *inventory_path)
{
    return format_text("%.*soutput", (int)(path_base(inventory_path) - inventory_path),
                       inventory_path);
}

int write_output_report(const Inventory *inventory, const ReportOptions *options, FILE *out,
                        Error *error)
{
    (void)options;
    AUTO_FREE char *path = output_path_beside(inventory->name);
    AUTO_BUFFER Buffer bytes = {0};
    const int result = read_file_at(AT_FDCWD, path, LARGEST_OUTPUT, &bytes);
    if (result == -ENOENT)
        return FAIL(error, STAGE_USAGE,
                    "no output is kept with %s; only the stored runs of a survey have it",
                    inventory->name);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, result, "cannot read %s", path);
    fwrite(buffer_text(&bytes), 1, bytes.length, out);
    return 0;
}
