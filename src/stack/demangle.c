#include "stack/demangle.h"

#include "base/text.h"

/* Or libiberty.h declares basename again, differently. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *demangle(const char *symbol)
{
    /* Rust comes first, since its older scheme is valid C++ too. */
    char *name = rust_demangle(symbol, DMGL_NO_OPTS);
    if (name)
        return name;
    AUTO_FREE char *bare = copy_prefix(symbol, strcspn(symbol, ".@"));
    name = cplus_demangle_v3(bare, DMGL_NO_OPTS);
    return name ? name : copy_text(*bare ? bare : symbol);
}
