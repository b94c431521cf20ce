// An input that has turned out to be no recording, for another reader to try. A pipe cannot be
// opened again, so it is handed on with the bytes that have left it.
#pragma once

#include "base/file_kind.h"
#include "perfdata/container/input.h"

struct other_file {
    struct input input; // its name is the path as given; its `fd` is -1 if there is no such file
    unsigned char start[FILE_KIND_SAMPLE_SIZE];
    size_t start_size;
    mode_t mode; // these three are as in `struct recording`
    gid_t group;
    time_t modified;
};
