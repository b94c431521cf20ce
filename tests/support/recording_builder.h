// Builds synthetic recordings, for what perf cannot be made to record here. It shares no code with
// the reader, so that each checks the other. Anything that goes wrong fails the test.
//
//     struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
//     add_comm(b, .pid = 7, .name = "spin", .exec = true);
//     add_mmap(b, .pid = 7, .start = 0x1000, .size = 0x1000, .path = "/bin/spin");
//     add_sample(b, .pid = 7, .time = 10, .ip = 0x1100,
//                .chain = WORDS(PERF_CONTEXT_USER, 0x1100, 0x1200));
//     builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
//     builder_destroy(b);
//
// A field left out is 0, except that `tid` is then the pid and `mode` is PERF_RECORD_MISC_USER.
// Nothing passed in need outlive the call, but for the strings of the recording and its events.
#pragma once

#include "base/compiler.h"

#include <linux/perf_event.h>

struct builder;

struct word_list {
    const uint64_t *items;
    size_t count;
};
#define WORDS(...) \
    ((struct word_list){(const uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__}))})

// Written as they are, in either byte order.
struct byte_list {
    const void *items;
    size_t count;
};

// A NULL string leaves its header feature out.
struct recording_spec {
    const char *hostname, *os_release, *arch, *perf_version;
    const char *command_line;           // split at spaces
    uint64_t wall_clock, wall_clock_at; // the same instant in two clocks; 0 for no clock data
    bool big_endian;
    uint32_t attr_size; // 128 by default
};

struct builder *builder_create(const struct recording_spec *spec);
void builder_destroy(struct builder *b);

// Events come before all records. Without any there is one "cpu-clock" of DEFAULT_SAMPLE_TYPE.
// Several events get PERF_SAMPLE_IDENTIFIER, unless they have PERF_SAMPLE_ID.
#define DEFAULT_SAMPLE_TYPE                                                                       \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
     PERF_SAMPLE_CALLCHAIN)

struct event_spec {
    const char *name; // the names are recorded if the first event has one
    uint32_t type;
    uint64_t config;
    uint64_t sample_type; // DEFAULT_SAMPLE_TYPE by default
    uint64_t period;      // 1 by default; a frequency, if `uses_frequency`
    uint64_t read_format, branch_sample_type, regs_user, regs_intr;
    uint32_t stack_user;
    uint16_t max_stack;
    uint8_t precise_ip;
    bool uses_frequency, inherit, monotonic_clock, no_sample_id_all, no_comm_exec;
    bool exclude_user, exclude_kernel, exclude_hv, exclude_host, exclude_guest;
    bool exclude_callchain_user;
};
#define add_event(b, ...) builder_add_event(b, &(struct event_spec){__VA_ARGS__})
void builder_add_event(struct builder *b, const struct event_spec *event);

// The id that the records of the event at `index` carry.
static inline uint64_t builder_event_id(size_t index)
{
    return 100 + index;
}

// `format` is the text of tracefs's events/SYSTEM/NAME/format; its ID is the event's config.
void builder_add_tracepoint_format(struct builder *b, const char *system, const char *format);

// The body of a header feature that the builder has no other way to write.
void builder_add_feature(struct builder *b, unsigned feature, const void *bytes, size_t size);

// An entry of the header's table.
struct build_id_spec {
    const char *path;
    const char *id; // in hex
    uint16_t mode;
    int32_t machine_pid; // the host's -1 by default, unless the mode is a guest's
};
#define add_build_id(b, ...) builder_add_build_id(b, &(struct build_id_spec){__VA_ARGS__})
void builder_add_build_id(struct builder *b, const struct build_id_spec *entry);

// What each of the kernel's records has. `event` is an index. Time 0 marks one that perf made up.
#define RECORD_SPEC_FIELDS \
    uint16_t mode;         \
    int32_t pid, tid, cpu; \
    uint64_t time;         \
    size_t event

// Only the fields in the event's sample_type are written.
struct sample_spec {
    RECORD_SPEC_FIELDS;
    uint64_t ip, address;
    uint64_t period;           // the event's by default
    struct word_list counters; // of a sampled read: for this event and, in a group, those after it
    struct word_list chain;
    struct byte_list raw;
    struct word_list branches; // from, to and flags for each
    struct word_list user_registers, interrupt_registers;
    struct word_list simd;       // the block after each set of registers
    bool is_32_bit;              // the registers' ABI
    struct byte_list user_stack; // padded to the event's stack_user
    uint64_t weight, data_source, transaction, physical_address, cgroup;
    uint64_t data_page_size, code_page_size;
};
#define add_sample(b, ...) builder_add_sample(b, &(struct sample_spec){__VA_ARGS__})
void builder_add_sample(struct builder *b, const struct sample_spec *sample);

// An MMAP2 record, unless `old_form` asks for MMAP.
struct mmap_spec {
    RECORD_SPEC_FIELDS;
    uint64_t start, size, offset;
    const char *path;
    uint32_t major, minor;
    uint64_t inode, generation;
    const char *build_id; // in hex; it takes the place of the four above
    uint32_t protection;  // further bits
    bool not_executable, huge_pages, old_form;
};
#define add_mmap(b, ...) builder_add_mmap(b, &(struct mmap_spec){__VA_ARGS__})
void builder_add_mmap(struct builder *b, const struct mmap_spec *map);

struct comm_spec {
    RECORD_SPEC_FIELDS;
    const char *name;
    bool exec;
};
#define add_comm(b, ...) builder_add_comm(b, &(struct comm_spec){__VA_ARGS__})
void builder_add_comm(struct builder *b, const struct comm_spec *comm);

struct task_spec {
    RECORD_SPEC_FIELDS;
    int32_t parent_pid, parent_tid; // the tid is the pid by default
    bool synthesized;
};
#define add_fork(b, ...) builder_add_task(b, PERF_RECORD_FORK, &(struct task_spec){__VA_ARGS__})
#define add_exit(b, ...) builder_add_task(b, PERF_RECORD_EXIT, &(struct task_spec){__VA_ARGS__})
void builder_add_task(struct builder *b, uint32_t type, const struct task_spec *task);

struct ksymbol_spec {
    RECORD_SPEC_FIELDS;
    uint64_t address;
    uint32_t size;
    const char *name;
    bool not_bpf, unregister;
};
#define add_ksymbol(b, ...) builder_add_ksymbol(b, &(struct ksymbol_spec){__VA_ARGS__})
void builder_add_ksymbol(struct builder *b, const struct ksymbol_spec *symbol);

struct switch_spec {
    RECORD_SPEC_FIELDS;
    bool out, preempted, cpu_wide;
    int32_t other_pid, other_tid; // if `cpu_wide`
};
#define add_switch(b, ...) builder_add_switch(b, &(struct switch_spec){__VA_ARGS__})
void builder_add_switch(struct builder *b, const struct switch_spec *change);

// Any other record: its words, its text padded to 8 bytes, and a trailer if the type is under 64.
struct raw_spec {
    RECORD_SPEC_FIELDS;
    uint32_t type;
    struct word_list words;
    const char *text;
    struct byte_list bytes; // after the text
    size_t outside;         // zeros after the record that its size leaves out, as AUXTRACE has
};
#define add_raw(b, ...) builder_add_raw(b, &(struct raw_spec){__VA_ARGS__})
void builder_add_raw(struct builder *b, const struct raw_spec *raw);

#define add_round(b) add_raw(b, .type = 68)
#define add_lost(b, count, ...) \
    add_raw(b, .type = PERF_RECORD_LOST, .words = WORDS(builder_event_id(0), count), __VA_ARGS__)

// One container, and at most one kind of compression.
enum {
    SAVE_FILE = 0,
    SAVE_PIPE = 1,
    SAVE_DIRECTORY = 2, // as from --threads: no rounds, and CPU n's records in data.(n % 3)
    SAVE_ZSTD = 4,      // COMPRESSED records, with records that span them
    SAVE_ZSTD2 = 8,     // COMPRESSED2 records
};

// Returns `path`. A recording can be saved any number of times.
const char *builder_save(struct builder *b, const char *path, unsigned form);
