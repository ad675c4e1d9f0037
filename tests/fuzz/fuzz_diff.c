#include "catalog.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = input_as_text(data, size);
    Catalog catalog = empty_catalog();
    read_unified_diff(&catalog, "input.diff", text);
    assert(catalog.count + catalog.faults.count > 0);
    check_and_free(&catalog);
    return 0;
}
