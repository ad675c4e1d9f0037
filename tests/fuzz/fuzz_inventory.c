#include "fuzz.h"
#include "store/inventory.h"

/* What is read can be written, and then be read again. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = input_as_file(data, size);
    AUTO_CLOSE int copy = memfd_create("copy", MFD_CLOEXEC);
    AUTO_RUN Run run = {0};
    AUTO_RUN Run again = {0};
    Error error = {0};
    if (inventory_open(fd, "input", &run, &error) < 0 ||
        inventory_write_file(&run, copy, &error) < 0) {
        assert(strstr(error.message, "input"));
        return 0;
    }
    assert(inventory_open(copy, "copy", &again, &error) == 0);
    assert(run_count(&again, SECTION_EFFECTS) == run_count(&run, SECTION_EFFECTS));
    return 0;
}
