// Steps out of a signal trampoline that has no CFI: arm64's, musl's, or one in a vdso that is not
// at hand. The kernel's signal frame is recognised by its contents, so no code is needed.
#pragma once

#include "unwind/rule_finder.h"

// False, with the frame as it was, if it is not a trampoline's.
bool signal_step(struct cpu_frame *frame, struct rule_finder *finder);
