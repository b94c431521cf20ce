// The parts of the perf.data format that <linux/perf_event.h> lacks: what perf adds to the kernel's
// records, what simpleperf adds to those, and what is newer than the oldest header that we build
// with.
#pragma once

#include "base/cursor.h"

#include <linux/perf_event.h>

#define RECORDING_MAGIC UINT64_C(0x32454c4946524550) // "PERFILE2" when little-endian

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

    TYPE_FIRST_OF_SIMPLEPERF = 32769, // these have the upper half of their size in `misc`
    TYPE_STORED_KALLSYMS = 32769,
    TYPE_STORED_FILE = 32770,
    TYPE_STORED_SYMBOL = 32771,
    TYPE_SPLIT = 32772, // a piece of a long record
    TYPE_SPLIT_END = 32773,
    TYPE_EVENT_IDS = 32774,
    // The others, such as copies of chains, only serve to debug simpleperf.
    TYPE_STORED_TRACING_DATA = 32777,
    TYPE_LAST_KNOWN_OF_SIMPLEPERF = 32778,
};

static inline bool type_is_simpleperfs(uint32_t type)
{
    return type >= TYPE_FIRST_OF_SIMPLEPERF && type <= TYPE_LAST_KNOWN_OF_SIMPLEPERF;
}

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OS_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_DESCRIPTIONS = 12,
    FEATURE_GROUPS = 17,
    FEATURE_DIRECTORY = 24,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_LAST_KNOWN_OF_PERF = 36,

    FEATURE_FIRST_OF_SIMPLEPERF = 128,
    FEATURE_FILES = 128,
    FEATURE_META_INFO = 129,
    FEATURE_FILES2 = 132,
    FEATURE_DECODED_TRACE = 133,
    FEATURE_FIRST_MAPS = 134, // records that belong before all others
    FEATURE_LAST_KNOWN_OF_SIMPLEPERF = 134,

    FEATURE_BITS = 256,
};

enum {
    READ_FORMAT_LOST = 1 << 4,
    BRANCH_SAMPLE_COUNTERS = 1 << 19,
    MISC_BUILD_ID_HAS_SIZE = 1 << 15,
    MISC_LOST_TO_FILTER = 1 << 15,
    PROTECTION_OF_SIMPLEPERF_JIT = 1 << 14,
};

// No clock gets this far, in 292 years. Such a time is made up, to put a sample after all others.
static inline bool time_is_made_up(uint64_t time)
{
    return time > INT64_MAX;
}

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

// The place in time order of a sample whose time is made up.
#define TIME_LAST (UINT64_MAX - 1)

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
    bool is_abridged; // see container/abridged.h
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
