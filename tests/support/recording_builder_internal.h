// What the builder's two halves share: recording_builder.c encodes records, and
// recording_builder_save.c wraps them in a container.
#pragma once

#include "base/containers/vector.h"
#include "base/text.h"
#include "support/recording_builder.h"
#include "support/test.h"

enum {
    FIRST_USER_RECORD = 64,
    FEATURE_COUNT = 256,
};

struct output {
    struct text bytes;
    bool big_endian;
};

struct built_record {
    uint32_t type;
    int32_t cpu; // -1 for a record that perf writes itself
    size_t offset, size;
};

struct builder {
    struct recording_spec spec;
    VECTOR(struct event_spec) events;
    struct output records, build_ids, formats, features[FEATURE_COUNT];
    VECTOR(struct built_record) record_list;
    uint32_t format_count;
};

void put_number(struct output *out, uint64_t value, size_t size);
void put_zeros(struct output *out, size_t count);
void put_bytes(struct output *out, const void *bytes, size_t size);
// With a NUL, and padded to a multiple of 8 bytes.
void put_padded(struct output *out, const char *text);
// Writes over a number put earlier.
void patch_number(struct output *out, size_t offset, uint64_t value, size_t size);

// A record's header, whose size end_record fills in. Returns the offset to pass to it.
size_t begin_record(struct output *out, uint32_t type, uint16_t misc);
void end_record(struct output *out, size_t start);

// Adds the default event and the identifiers, if they are needed and not there yet.
void builder_settle_events(struct builder *b);

static inline void put_u32(struct output *out, uint32_t value)
{
    put_number(out, value, 4);
}

static inline void put_u64(struct output *out, uint64_t value)
{
    put_number(out, value, 8);
}
