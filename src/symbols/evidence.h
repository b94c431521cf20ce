// Whether a local file is the one that a recording mapped, where no build id can tell.
#pragma once

#include "symbols/binary.h"

enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_SAME_HOST,  // nothing speaks against it, and the recording was made here
    EVIDENCE_SAME_INODE, // it is the very file
    EVIDENCE_REPLACED,   // it is another file, or was written to since
};

enum evidence weigh_evidence(const struct elf_file *file, const struct binary_request *request,
                             const struct symbol_search *search);

// perf lists build ids when a recording ends, from the files that are at the mapped paths by then.
// True if `file` took the place of the mapped one before that, so that its id was listed wrongly.
bool was_replaced_while_recording(const struct elf_file *file, const struct binary_request *request,
                                  const struct symbol_search *search);
