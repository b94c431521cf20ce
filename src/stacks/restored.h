// The frame of a function that a chain lacked. It is the very frame that a recorded address there
// would have, and has what is common to all the calls that it may have been in.
#pragma once

#include "stacks/frames.h"

// The innermost; 0 on failure. Sets *lacks_inlined if each call lies in a further inlined function.
uint32_t restored_frame(struct frames *frames, const struct hidden_caller *caller,
                        bool *lacks_inlined, struct error *err);
