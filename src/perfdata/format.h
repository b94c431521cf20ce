// The parts of the perf.data format that <linux/perf_event.h> lacks: what perf adds to the kernel's
// records, and what is newer than the oldest header that we build with.
#pragma once

#include "base/cursor.h"

#include <linux/perf_event.h>

enum {
    PIPE_HEADER_SIZE = 16, // the magic and this size, with which a file's header starts too
    FILE_HEADER_SIZE = 104,
    RECORD_HEADER_SIZE = 8,
};

enum {
    TYPE_CALLCHAIN_DEFERRED = 22,
    TYPE_LAST_KNOWN_OF_KERNEL = TYPE_CALLCHAIN_DEFERRED,

    TYPE_FIRST_OF_PERF = 64, // these have no trailer, and so no time
    TYPE_ATTR = 64,
    TYPE_TRACING_DATA = 66,
    TYPE_BUILD_ID = 67,
    TYPE_FINISHED_ROUND = 68,
    TYPE_ID_INDEX = 69,
    TYPE_AUXTRACE = 71,
    TYPE_STAT_CONFIG = 75,
    TYPE_EVENT_UPDATE = 78,
    TYPE_FEATURE = 80,
    TYPE_COMPRESSED = 81,
    TYPE_COMPRESSED2 = 83,
    TYPE_LAST_KNOWN_OF_PERF = 86,
};

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OS_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_DESCRIPTIONS = 12,
    FEATURE_DIRECTORY = 24,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_LAST_KNOWN = 34,
    FEATURE_BITS = 256,
};

enum {
    READ_FORMAT_LOST = 1 << 4,
    BRANCH_SAMPLE_COUNTERS = 1 << 19,
    MISC_BUILD_ID_HAS_SIZE = 1 << 15,
    MISC_LOST_TO_FILTER = 1 << 15,
};

// In a chain: the user part comes later, in the record with the cookie that follows this marker.
#define CHAIN_USER_DEFERRED ((uint64_t)-640)

// A C bit-field of a word that was read in the writer's order. `at` counts from the first field
// declared, which a big-endian compiler puts at the top.
static inline uint64_t bit_field(uint64_t word, unsigned at, unsigned width, bool big_endian)
{
    return word >> (big_endian ? 64 - at - width : at) & ((UINT64_C(1) << width) - 1);
}

static inline bool cursor_is_big_endian(const struct cursor *c)
{
    return c->swap != HOST_IS_BIG_ENDIAN;
}

// A whole record whose body has not been parsed yet.
struct raw_record {
    const unsigned char *body;
    struct window *window; // which holds the body
    uint64_t time;         // this and `source` are set by events_identify
    uint32_t source;
    uint32_t type;
    uint32_t size; // of the body
    uint16_t misc;
    bool swap;
};

static inline struct cursor raw_record_body(const struct raw_record *record)
{
    return cursor_over(record->body, record->size, record->swap);
}

// What came of asking for the next record.
enum read_step {
    STEP_RECORD,
    STEP_IDLE, // a pipe has been silent for a moment; ask again
    STEP_END,
    STEP_FAILED,
};
