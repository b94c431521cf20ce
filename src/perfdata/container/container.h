// Opens the files that make up a recording, and finds out their form and byte order.
#pragma once

#include "base/containers/vector.h"
#include "perfdata/container/other_file.h"
#include "perfdata/description.h"

// All zeros is a container that is not open.
struct container {
    // The first has the header. The others are the `data.N` of a --threads directory, which hold
    // nothing but records.
    VECTOR(struct input) inputs;
    bool is_directory;
    bool is_pipe_form; // the description comes as records; such a stream may also be in a file
    bool swap;
    struct other_file *other; // optional, and set before the opening
};

// Sets what the description says of the files. A pipe is left at its first record, or is copied to
// a file if it is not in pipe form.
bool container_open(struct container *container, const char *path, struct description *description,
                    const struct interruption *interruption, struct error *err);
void container_close(struct container *container);
