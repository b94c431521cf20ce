// Whether a local file is the one that a recording mapped, where no build id can tell.
#pragma once

#include "symbols/binary.h"
#include "symbols/find/search.h"

enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_SAME_HOST,  // nothing speaks against it, and the recording was made here
    EVIDENCE_SAME_INODE, // it is the very file
    EVIDENCE_REPLACED,   // it is another file, or was written to since
};

enum evidence weigh_evidence(const struct elf_file *file, const struct binary_request *request,
                             const struct symbol_search *search);

// perf lists build ids when a recording ends, from the files that it sees at the mapped paths then.
// For a recording made here, with inodes: true if `file`, which has the listed id, is not the
// mapped one, but took its place or lies outside its container.
bool was_listed_in_error(const struct elf_file *file, const struct binary_request *request,
                         const struct symbol_search *search);
