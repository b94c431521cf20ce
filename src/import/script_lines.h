// The grammar of the lines that `perf script` prints. Every field may be missing:
//
//     COMM PID/TID [CPU] MISC TOD TIME: PERIOD EVENT: PAYLOAD    and a frame, if there is no chain
//             ADDRESS SYMBOL+0xOFFSET (DSO)
//       FILE:LINE
#pragma once

#include "import/words.h"

// What shows that a line is perf's. The greater is the surer.
enum script_mark {
    MARK_NONE,
    MARK_COLUMNS, // an address, in the place where perf puts it
    MARK_EVENT,
    MARK_TIME,
};

// What is missing is -1, or empty.
struct script_header {
    struct cursor comm, event, payload, frame;
    int32_t pid, tid;
    int64_t cpu, time, period;
};

struct script_frame {
    uint64_t address, offset;
    struct cursor symbol, dso;
    bool is_inlined;
};

// All take a line with its indentation.
enum script_mark script_mark_of(struct cursor line);
// The line that starts a sample, in a text whose surest mark is `mark`.
bool script_parse_header(struct cursor line, enum script_mark mark, struct script_header *header);
bool script_parse_frame(struct cursor line, struct script_frame *frame);
bool script_is_indented_as_frame(struct cursor line);
// `file` is empty where perf knew none.
bool script_parse_source_line(struct cursor line, struct cursor *file, uint32_t *number,
                              bool *is_inlined);
// As `12.345678`, to nanoseconds.
bool script_parse_seconds(struct cursor word, int64_t *time);
