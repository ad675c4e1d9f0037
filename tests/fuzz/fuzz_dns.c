#include "fuzz.h"

#include "syscall/dns.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = dns_query_name(data, size);
    assert(!name || (*name && strlen(name) < size));
    return 0;
}
