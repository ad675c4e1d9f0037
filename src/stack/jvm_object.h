/*
 * The objects on a JVM's heap. The collector runs on while one thread is stopped, so an address may
 * be stale: each step looks at the object's class. All of these take 0, and give 0 or NULL for it.
 */
#pragma once

#include "stack/jvm_layout.h"

/* Not under a collector that leaves old addresses in frames and fields until they are used. */
bool jvm_objects_are_readable(const Jvm *jvm);

/* The object that a 32-bit reference stands for. */
uint64_t jvm_widen_reference(const Jvm *jvm, uint32_t reference);

uint64_t jvm_object_class(const Jvm *jvm, uint64_t object);

/* The object in a field, or 0 if there is no such field. */
uint64_t jvm_object_field(const Jvm *jvm, uint64_t object, const char *name);

/* The String in a field, as UTF-8. */
char *jvm_object_text(const Jvm *jvm, uint64_t object, const char *name);
