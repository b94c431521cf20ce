// A synthetic recording of Android's simpleperf, with each of its records and features. Its samples
// fall in a library, a dex file, a JIT's code, the kernel and two modules.
#pragma once

#include "support/recording_builder.h"

// Where the symbols are stored, from the oldest way to the newest.
enum symbol_storage {
    STORED_IN_RECORDS,
    STORED_IN_FILE,
    STORED_IN_FILE2,
};

// How a record of simpleperf's own is written.
enum long_form {
    WRITTEN_WHOLE,
    WRITTEN_SPLIT,
};

// `filler` lines of no interest lengthen the kallsyms of STORED_IN_RECORDS.
struct builder *build_simpleperf_recording(enum symbol_storage storage, enum long_form form,
                                           size_t filler);
