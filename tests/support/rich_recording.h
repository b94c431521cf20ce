// A small synthetic recording that reaches as much of the exporter as one can: two events, forks,
// kernel, BPF, JIT and ELF frames, a stack copy, branches, a tracepoint, switches and a loss.
#pragma once

#include "support/recording_builder.h"
#include "support/scratch.h"

// The recording needs these files of the scratch folder, which are written too.
#define RICH_KALLSYMS "kallsyms"
#define RICH_PERF_MAP "jit.map" // of process RICH_PID
#define RICH_SYMFS "fixtures/demo/symfs"

enum {
    RICH_PID = 7,
};

struct builder *build_rich_recording(struct scratch *scratch, bool big_endian);
