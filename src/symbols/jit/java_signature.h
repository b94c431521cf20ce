// A JVM's agent names a method in a jitdump by its descriptors, as in "Ljava/util/Map;get(I[B)V".
#pragma once

#include "base/text.h"

// Appends a form such as "java.util.Map.get(int, byte[])" and returns true, or appends nothing if
// `name` is no such signature. Like perf, it leaves out the return type.
bool decode_java_signature(const char *name, struct text *result);
