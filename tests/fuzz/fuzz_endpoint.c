#include "fuzz.h"

#include "syscall/endpoint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Endpoint endpoint = endpoint_parse(data, size);
    assert(endpoint.name_length < sizeof endpoint.name);
    assert(endpoint.name[endpoint.name_length] == '\0');
    AUTO_FREE char *target = endpoint_target(&endpoint, "tcp");
    assert(strchr(target, ':'));
    return 0;
}
