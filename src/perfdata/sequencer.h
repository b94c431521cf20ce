// Merges a recording's streams into one sequence in time order, in bounded memory.
//
// A record waits in the queue until it is known that no earlier one is to come:
// - perf writes FINISHED_ROUND after each pass over the CPUs' buffers. Nothing after it is older
//   than the newest record before the round ahead of it.
// - A --threads directory has no rounds, nor has an old file. If the queue outgrows a few
//   megabytes, a survey reads all streams ahead and notes the least time still to come at each step
//   along them. From then on the stream that lags is read next.
// - Where neither keeps the queue under its limit, as in a pipe with no rounds, the oldest go out.
// A record without a time goes out at once, ahead of those that wait, as it does in perf.
// But such a sample stays behind them, since the maps that it needs may be among them.
// A sample with a made-up time waits until the end.
#pragma once

#include "perfdata/container/stream.h"
#include "perfdata/description.h"
#include "perfdata/time_queue.h"

struct strand {
    struct stream stream;
    VECTOR(uint64_t) least_time_from; // each step, once surveyed
};

// All zeros but for the description is a sequencer with no streams.
struct sequencer {
    struct description *description;
    bool keeps_file_order;
    VECTOR(struct strand) strands;
    struct strand *current; // NULL when it is time to choose again
    uint64_t step_end;      // the position in it at which to do so
    struct time_queue queue;
    uint64_t due;         // what is queued up to this time goes out before more is read
    uint64_t round_time;  // what the next round makes due
    uint64_t forced_time; // of the last record that went out for lack of room
    bool has_rounds, surveyed, ended;
};

// Before the first record is asked for.
bool sequencer_add_stream(struct sequencer *sequencer, struct stream_spec spec, struct error *err);
void sequencer_deinit(struct sequencer *sequencer);

// The record is valid until the next call, or for as long as its window is held.
enum read_step sequencer_next(struct sequencer *sequencer, struct raw_record *record,
                              struct error *err);

// The total is 0 for a pipe.
void sequencer_progress(const struct sequencer *sequencer, uint64_t *bytes_read,
                        uint64_t *bytes_total);
