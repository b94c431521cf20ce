// What a line table says of each source file's content. libdw skips DWARF 5's checksums.
#pragma once

#include "base/containers/vector.h"
#include "base/cursor.h"

enum {
    MD5_SIZE = 16
};

// What is not stated is NULL or 0.
struct source_stamp {
    const char *path;
    const unsigned char *md5;
    uint64_t size, modified;
};

struct source_stamps {
    VECTOR(struct source_stamp) list;
};

// Fills `stamps`, which are by file number, from the header that `program` starts with. Leaves
// them as they are before DWARF 5, and from where the header cannot be read.
void source_stamps_read(struct source_stamp *stamps, size_t count, struct cursor program);
