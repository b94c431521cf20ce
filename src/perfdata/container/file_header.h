// The header of a recording in file form, and the sections that it points at.
#pragma once

#include "perfdata/container/container.h"

struct file_section {
    uint64_t offset, size;
};

// Fills the description, and gives the part of the first input that holds records.
bool file_header_read(const struct container *container, struct description *description,
                      struct file_section *records, struct error *err);
