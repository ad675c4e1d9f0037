#include "catalog.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = input_as_file(data, size);
    const DescriptorPath path = descriptor_path(fd);
    Catalog catalog = empty_catalog();
    catalog_load(&catalog, path.text);
    check_and_free(&catalog);
    return 0;
}
