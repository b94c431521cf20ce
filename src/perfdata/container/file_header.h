// The header of a recording in file form, and the sections that it points at.
#pragma once

#include "perfdata/container/container.h"

struct file_section {
    uint64_t offset, size;
};

// The parts of the first input that hold records.
struct record_sections {
    struct file_section first_maps; // empty but for simpleperf's hardware traces
    struct file_section main;
};

// Fills the description too.
bool file_header_read(const struct container *container, struct description *description,
                      struct record_sections *records, struct error *err);
