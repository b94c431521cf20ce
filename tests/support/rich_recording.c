#include "support/rich_recording.h"

#define KERNEL 0xffffffff81000000
#define MODULE 0xffffffffc0000000
#define BPF 0xffffffffc0100000
#define PROGRAM 0x401000
#define JIT 0x900000

enum {
    CLOCK,
    UNWOUND,
    TRACEPOINT,
    TRACEPOINT_ID = 5,
    STACK = 0x7ffe0000,
};

static void add_events(struct builder *b)
{
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE, .period = 1000);
    add_event(b, .name = "cycles", .regs_user = 1 << 6 | 1 << 7 | 1 << 8, .stack_user = 64,
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
                             PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_CGROUP);
    add_event(b, .name = "demo:note", .type = PERF_TYPE_TRACEPOINT, .config = TRACEPOINT_ID,
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW);
    builder_add_tracepoint_format(
        b, "demo",
        "name: note\nID: 5\nformat:\n"
        "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
        "\tfield:char text[4];\toffset:4;\tsize:4;\tsigned:0;\n"
        "\tfield:int number;\toffset:8;\tsize:4;\tsigned:1;\n\n"
        "print fmt: \"\"\n");
}

static void add_state(struct builder *b)
{
    add_mmap(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = -1, .start = KERNEL, .size = 0x1000,
             .offset = KERNEL, .path = "[kernel.kallsyms]_text", .old_form = true);
    add_mmap(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = -1, .start = MODULE, .size = 0x1000,
             .path = "/lib/modules/demo/disk.ko", .old_form = true);
    add_comm(b, .pid = RICH_PID, .name = "words\xe2", .exec = true);
    add_mmap(b, .pid = RICH_PID, .start = PROGRAM, .size = 0x1000, .offset = 0x1000,
             .path = "/opt/demo/words");
    add_mmap(b, .pid = RICH_PID, .start = JIT, .size = 0x1000, .path = "//anon");
    add_mmap(b, .pid = RICH_PID, .start = 2 * JIT, .size = 0x1000, .path = "/absent.so");
    add_fork(b, .pid = 8, .parent_pid = RICH_PID, .time = 1);
    add_mmap(b, .pid = 8, .time = 2, .start = JIT + 0x100, .size = 0x100, .path = "/absent.so");
    add_ksymbol(b, .time = 3, .address = BPF, .size = 0x100, .name = "bpf_prog_1_filter");
    add_raw(b, .type = PERF_RECORD_CGROUP, .time = 4, .words = WORDS(9), .text = "/demo.slice");
}

struct builder *build_rich_recording(struct scratch *scratch, bool big_endian)
{
    scratch_write_text(scratch, RICH_KALLSYMS,
                       "ffffffff81000000 T _text\nffffffff81000100 T read\n"
                       "ffffffff81001000 T _etext\nffffffffc0000000 t disk_read\t[disk]\n");
    scratch_write_text(scratch, RICH_PERF_MAP, "900000 40 _ZN3jit3runEv\n900020 40 later\n");
    struct builder *b = builder_create(&(struct recording_spec){.hostname = "demo",
                                                                .os_release = "6.1.0",
                                                                .arch = "x86_64",
                                                                .command_line = "perf record",
                                                                .big_endian = big_endian});
    add_events(b);
    add_state(b);
    const uint64_t stack[] = {STACK + 16, PROGRAM + 0x1a0, 0, JIT + 1};
    for (int i = 0; i < 2; i++) {
        uint64_t time = 100 * (uint64_t)(i + 1);
        int32_t pid = RICH_PID + i;
        add_sample(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = pid, .cpu = i, .time = time,
                   .ip = BPF,
                   .chain = WORDS(PERF_CONTEXT_KERNEL, BPF, MODULE + 8, KERNEL + 0x110,
                                  PERF_CONTEXT_USER, JIT + 1, 2 * JIT, PROGRAM + 0x20, 77));
        add_sample(b, .event = UNWOUND, .pid = pid, .time = time + 1, .ip = PROGRAM + 0x20,
                   .cgroup = 9, .branches = WORDS(PROGRAM + 0x60, PROGRAM, 1),
                   .user_registers = WORDS(STACK, STACK, PROGRAM + 0x20),
                   .user_stack = {stack, sizeof stack});
        add_sample(b, .event = TRACEPOINT, .pid = pid, .time = time + 2, .ip = JIT + 0x30,
                   .raw = {"\5\0\0\0abc\0\xff\xff\xff\xff", 12});
        add_switch(b, .pid = pid, .time = time + 3, .out = true);
        add_round(b);
    }
    add_lost(b, 3, .time = 300);
    return b;
}
