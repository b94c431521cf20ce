// libelf and libdw meet a lack of memory in two ways. Mostly they answer as if the file lacked what
// was asked for, with a private error code. Sometimes libdw calls a handler that must not return,
// and that by default exits. A guard turns both into a failure.
#pragma once

#include <stdbool.h>

struct Dwarf;

// False if `work` fails or memory ran out during it. It may be left at any call into libdw, so what
// it allocates must be reachable from `argument`, and its handles are then fit only to be ended.
bool dwarf_guard_run(bool (*work)(void *argument), void *argument);

// Gives back `dwarf`, which may be NULL. From now on it may be read only under a guard.
struct Dwarf *dwarf_guard_adopt(struct Dwarf *dwarf);
