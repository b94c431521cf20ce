// The named values of a sample that have no column in `samples`: a tracepoint's fields, the
// cgroup, page sizes, latencies and the like.
#pragma once

#include "perfdata/reader.h"

enum field_type {
    FIELD_INTEGER,
    FIELD_TEXT, // any bytes, not yet valid UTF-8; an array of numbers is a JSON array
    FIELD_BYTES,
};

struct sample_field {
    const char *name;
    enum field_type type;
    int64_t integer;
    const char *bytes;
    size_t length;
};

// Valid until the decoder's next call, and no longer than the record.
struct sample_fields {
    const struct sample_field *items;
    size_t count;
};

// It belongs to the thread that calls reader_next.
struct field_decoder;

// What cannot be decoded is counted in `diagnostics`. Both arguments must outlive the decoder.
struct field_decoder *field_decoder_create(const struct reader *reader,
                                           struct diagnostics *diagnostics, struct error *err);
void field_decoder_destroy(struct field_decoder *decoder);

bool field_decoder_name_cgroup(struct field_decoder *decoder, const struct cgroup_name *cgroup,
                               struct error *err);

// `record` is a sample with extras.
bool field_decoder_decode(struct field_decoder *decoder, const struct record *record,
                          struct sample_fields *fields, struct error *err);
