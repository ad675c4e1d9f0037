/* A JVM's classes and methods, each known by its address. Texts are NULL if they cannot be read. */
#pragma once

#include "stack/jvm_layout.h"

/* The text at an index of a class's constant pool. */
char *jvm_pool_text(const Jvm *jvm, uint64_t pool, uint32_t index);

/* As in "pkg.Outer$Inner". */
char *jvm_class_name(const Jvm *jvm, uint64_t class);

/* As in "pkg/Outer.java". */
char *jvm_class_file(const Jvm *jvm, uint64_t class);

/* Whether its methods can run only on objects of this very class, as far as classes are loaded. */
bool jvm_class_is_leaf(const Jvm *jvm, uint64_t class);

/* The only method of this name that has one of the annotations, as in "Lpkg/Name;", or else 0. */
uint64_t jvm_class_annotated_method(const Jvm *jvm, uint64_t class, const char *name,
                                    const char *annotations);

uint64_t jvm_method_class(const Jvm *jvm, uint64_t method);

/* As in "pkg.Class.method". */
char *jvm_method_full_name(const Jvm *jvm, uint64_t method);

/* The same, but read only once if `is_lasting` says that the JVM will not unload such a method. */
char *jvm_method_cached_name(const Jvm *jvm, uint64_t method, bool (*is_lasting)(const char *name));

/* As in "int, java.lang.String". An array is spelled as by Class.getName. */
char *jvm_method_parameters(const Jvm *jvm, uint64_t method);

/* The address of its first bytecode. */
uint64_t jvm_method_code(const Jvm *jvm, uint64_t method);

/* The line of the bytecode at an offset, or 0. */
unsigned jvm_method_line(const Jvm *jvm, uint64_t method, uint64_t offset);
