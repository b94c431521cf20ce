// Steps from a frame to its caller where there is no CFI, by the conventions of the CPU.
#pragma once

#include "unwind/rule_finder.h"

// `kind` is that of the frame's rule. After anything but STEP_DONE the frame is of no more use.
enum step bare_step(struct cpu_frame *frame, enum rule_kind kind, struct rule_finder *finder);
