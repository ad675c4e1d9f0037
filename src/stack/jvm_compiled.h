/* The code that a JVM has generated, and what its compilers note about each call in it. */
#pragma once

#include "stack/jvm_layout.h"

/* The piece of generated code that holds an address, or 0. */
uint64_t jvm_find_blob(const Jvm *jvm, uint64_t pc);

/* Whether it is a compiled Java method, and not a stub or the wrapper of a native one. */
bool jvm_blob_is_method(const Jvm *jvm, uint64_t blob);

/* One of the methods that are active at a call, of which all but the outermost were inlined. */
typedef struct {
    uint64_t method;
    uint64_t code_offset;
    uint64_t locals; /* where their places are listed, or 0 */
    uint32_t caller; /* its scope, or 0 */
} JvmScope;

/* The innermost scope of the call that returns to `pc`, or 0. */
uint32_t jvm_find_scope(const Jvm *jvm, uint64_t blob, uint64_t pc);
JvmScope jvm_read_scope(const Jvm *jvm, uint64_t blob, uint32_t scope);

/* The object in a local variable, or 0 if the compiler did not keep it. */
uint64_t jvm_compiled_local(const Jvm *jvm, uint64_t locals, unsigned index, uint64_t sp,
                            uint64_t fp);
