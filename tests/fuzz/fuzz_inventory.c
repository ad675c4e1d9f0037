#include "fuzz.h"

#include "store/reader.h"

static void check_element(const json_t *element, void *context)
{
    (void)context;
    assert(json_is_object(element));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = input_as_file(data, size);
    Inventory inventory;
    Error error = {0};
    if (inventory_open(fd, "input", &inventory, &error) < 0) {
        assert(strstr(error.message, "input"));
        return 0;
    }
    for (Section section = 0; section < SECTION_COUNT; section++)
        if (inventory_visit(&inventory, section, check_element, NULL, &error) < 0)
            assert(strstr(error.message, "input"));
    inventory_close(&inventory);
    return 0;
}
