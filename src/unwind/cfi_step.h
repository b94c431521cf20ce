// Steps from a frame to its caller by a rule from CFI.
#pragma once

#include "unwind/rule.h"

// `rule` is a RULE_CFI or a RULE_SIGNAL. After anything but STEP_DONE the frame is of no more use.
enum step cfi_step(struct cpu_frame *frame, const struct rule *rule);
