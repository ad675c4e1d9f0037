#include "tracee/tracee.h"

#include <linux/audit.h>

static const uint32_t audit_archs[ABI_COUNT] = {
    [ABI_X86_64] = AUDIT_ARCH_X86_64,
    [ABI_I386] = AUDIT_ARCH_I386,
    [ABI_AARCH64] = AUDIT_ARCH_AARCH64,
};

uint32_t abi_audit_arch(Abi abi)
{
    return audit_archs[abi];
}

Abi abi_from_audit_arch(uint32_t arch)
{
    Abi abi = ABI_X86_64;
    while (abi < ABI_COUNT && audit_archs[abi] != arch)
        abi++;
    return abi;
}
