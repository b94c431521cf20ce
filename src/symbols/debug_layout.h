// Makes a debug file stand in for a binary that is gone.
#pragma once

#include "symbols/binary.h"

// Most tools void the file offsets in a debug file's program headers. This keeps the segments of
// `debug` whose offsets in the binary are certain, and corrects those. False if there is none.
bool debug_layout_recover(struct elf_file *debug, const struct binary_request *request);
