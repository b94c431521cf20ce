// Reads a recording to its end and writes down, as text to compare, all that the reader gave.
#pragma once

#include "perfdata/reader.h"
#include "support/recording_builder.h"
#include "support/scratch.h"

// The strings last until the test ends. Each line ends in a newline.
struct transcript {
    const char *error;       // "" if the end was reached
    const char *records;     // a line each: "TIME KIND DETAILS", with addresses in hex
    const char *times;       // of the records, with a space after each
    const char *fields;      // a line for each sample that has any: "NAME=VALUE ..."
    const char *events;      // a line each: "NAME UNIT"
    const char *header;      // "HOST|RELEASE|ARCH|VERSION|COMMAND LINE|WALL CLOCK OFFSET"
    const char *diagnostics; // a line each: "KIND|SUBJECT|COUNT"
    const char *messages;    // of the diagnostics
    size_t samples;
    uint64_t lost_samples;
    bool complete;
};

struct transcript transcribe_with(struct scratch *scratch, const struct reader_options *options);

static inline struct transcript transcribe(struct scratch *scratch, const char *path)
{
    return transcribe_with(scratch, &(struct reader_options){.path = path});
}

// Saves the recording as `perf.data` in this form, destroys the builder, and reads to the end.
struct transcript transcribe_built(struct scratch *scratch, struct builder *b, unsigned form);
