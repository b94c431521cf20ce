// Whose JIT a process's generated code comes from, as far as that bears on its stacks.
#pragma once

#include "machine/address_space.h"

// `jit` has generated code in `space`. The runtime is mapped before its code, so the answer is
// kept.
enum runtime runtime_of(struct dso *jit, const struct address_space *space);
