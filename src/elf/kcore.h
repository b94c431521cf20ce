// The layout of /proc/kcore, or of the copy that `perf record --kcore` makes: an ELF core file
// whose segments are the kernel's memory. Only its headers are read.
#pragma once

#include "base/containers/range_map.h"

// Adds the segments, with their file offsets and no owner. Returns 0, ENOEXEC for what is no core
// file, ENOMEM, or what file_open_regular gives.
int kcore_read_segments(const char *path, struct range_map *segments);
