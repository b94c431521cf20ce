// Names from the symbols that simpleperf stored in the recording. They were read on the device from
// the very files that ran, and are only those that samples hit.
#pragma once

#include "machine/dso.h"
#include "symbols/kernel/kallsyms.h"

// These do nothing where nothing is stored, and give false when memory runs out.

// Fills `dso->stored_names`, once its files have been sought.
bool stored_names_of_program(struct dso *dso, const struct symbol_search *search);

// These two fill the empty table of the DSO's binary.
bool stored_names_of_kernel(struct dso *dso, const struct symbol_search *search);
bool stored_names_of_module(struct dso *dso, uint64_t start, uint64_t end,
                            const struct symbol_search *search);

bool stored_kallsyms_read(const struct symbol_search *search, struct kallsyms **kallsyms);
