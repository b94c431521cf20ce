// A random but plausible recording: three events of different layouts, on several CPUs, with forks,
// renames, maps and switches, out of order as perf writes them. No two records share a time.
#pragma once

#include "support/recording_builder.h"

// The same seed gives the same records in either byte order.
struct builder *random_recording(uint64_t seed, size_t record_count, bool big_endian);

// Every container, with every kind of compression.
extern const unsigned ALL_FORMS[9];
