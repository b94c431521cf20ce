// To get huge pages, a program may copy its code into anonymous memory at the same address.
//
// No record tells of an unmapping, so anonymous code over a file's may just as well be a JIT's, in
// the room that a closed library left. A space's `text` holds the ranges where there is evidence.
#pragma once

#include "machine/address_space.h"

// Call it before `range` enters the maps. False when memory runs out.
bool moved_text_note(struct address_space *space, struct range range, bool executable);

// For an address in anonymous memory: changes `location` if a file's code was moved there.
bool moved_text_locate(const struct address_space *space, uint64_t address,
                       struct location *location, struct error *err);
