// Each kind of record and each field of a sample, in both byte orders.
#include "support/transcript.h"

static void check_both_orders(struct scratch *scratch, void (*build)(struct builder *),
                              const char *records, const char *fields)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct builder *b =
            builder_create(&(struct recording_spec){.arch = "x86_64", .big_endian = big_endian});
        build(b);
        struct transcript t = transcribe_built(scratch, b, SAVE_FILE);
        assert_string_equal(t.records, records);
        assert_string_equal(t.fields, fields);
        assert_string_equal(t.diagnostics, "");
        assert_true(t.complete);
    }
}

static void build_side_band(struct builder *b)
{
    add_build_id(b, .path = "/bin/a", .id = "aabbcc");
    add_build_id(b, .path = "[guest]", .id = "11", .mode = PERF_RECORD_MISC_GUEST_KERNEL,
                 .machine_pid = 9);
    add_fork(b, .pid = 1, .tid = 2, .parent_pid = 3, .parent_tid = 4, .synthesized = true);
    add_comm(b, .time = 1, .pid = 1, .tid = 2, .name = "12345678");
    add_comm(b, .time = 2, .pid = 1, .name = "a", .exec = true);
    add_mmap(b, .time = 3, .pid = 1, .start = 0x10, .size = 0x20, .offset = 0x30, .path = "/old",
             .old_form = true, .not_executable = true);
    add_mmap(b, .time = 4, .pid = 1, .path = "/inode", .major = 8, .minor = 1, .inode = 77,
             .generation = 5, .huge_pages = true);
    add_mmap(b, .time = 5, .pid = 1, .path = "/id", .build_id = "01020304");
    add_ksymbol(b, .time = 6, .address = 0xff00, .size = 0x40, .name = "prog");
    add_ksymbol(b, .time = 7, .address = 0xff00, .name = "x", .not_bpf = true, .unregister = true);
    add_switch(b, .time = 8, .pid = 1, .tid = 2, .cpu = 3, .out = true, .preempted = true);
    add_switch(b, .time = 9, .pid = 1, .cpu_wide = true, .other_pid = 5, .other_tid = 6);
    add_raw(b, .time = 10, .type = PERF_RECORD_CGROUP, .words = WORDS(42), .text = "/a/b");
    add_exit(b, .time = 11, .pid = 1, .parent_pid = 3);
}

static void side_band_records(void **state)
{
    check_both_orders(*state, build_side_band,
                      "-1 build-id machine=-1 mode=2 /bin/a aabbcc\n"
                      "-1 build-id machine=9 mode=4 [guest] 11\n"
                      "0 fork 1/2 of 3/4 synthesized\n"
                      "1 comm 1/2 12345678\n"
                      "2 exec 1/1 a\n"
                      "3 mmap 1/1 10+20@30 /old data\n"
                      "4 mmap 1/1 0+0@0 /inode huge 8:1:77:5\n"
                      "5 mmap 1/1 0+0@0 /id id=01020304\n"
                      "6 ksymbol ff00+40 prog bpf\n"
                      "7 ksymbol ff00+0 x gone\n"
                      "8 switch 1/2 cpu=3 out preempted other=-1/-1\n"
                      "9 switch 1/1 cpu=0 in other=5/6\n"
                      "10 cgroup 42 /a/b\n"
                      "11 exit 1/1 of 3/3\n",
                      "");
}

static void build_every_field(struct builder *b)
{
    add_event(b, .name = "all", .sample_type = (PERF_SAMPLE_MAX - 1) & ~PERF_SAMPLE_WEIGHT,
              .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED, .regs_user = 0x180,
              .regs_intr = 1 | 1 << 17 | 1ULL << 40, .stack_user = 64,
              .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | 1 << 19);
    add_raw(b, .time = 1, .type = PERF_RECORD_CGROUP, .words = WORDS(7), .text = "/work.slice");
    add_sample(b, .time = 2, .pid = 3, .tid = 4, .cpu = 5, .mode = PERF_RECORD_MISC_KERNEL,
               .ip = 0x10, .address = 0x20, .period = 30, .counters = WORDS(99),
               .chain = WORDS(0x40, 0x41), .raw = {"abcd", 4},
               .branches = WORDS(0x50, 0x51, 0x112345, 0x52, 0x53, 2),
               .user_registers = WORDS(0x60, 0x61), .is_32_bit = true,
               .simd = WORDS(2, 2, 1, 1, 91, 92, 93, 94, 95), .user_stack = {"xyz", 3},
               .weight = 0x0003000200000001, .data_source = 0x70, .transaction = 0x80,
               .interrupt_registers = WORDS(11, 12, 13), .physical_address = 14, .cgroup = 7,
               .data_page_size = 4096, .code_page_size = 8192);
    // A kernel thread has no user registers and no stack.
    add_sample(b, .time = 3, .counters = WORDS(100), .cgroup = 8);
}

static void every_sample_field(void **state)
{
    check_both_orders(
        *state, build_every_field,
        "1 cgroup 7 /work.slice\n"
        "2 all 3/4 cpu=5 mode=1 ip=10 period=30 chain=40,41 address=20 raw=61626364 "
        "branches=50,51,112345,52,53,2 abi=1 registers=60,61 stack=78797a weight=1 "
        "source=70 transaction=80\n"
        "3 all 0/0 cpu=0 mode=2 ip=0 period=1 raw=00000000\n",
        "raw=x61626364 cgroup='/work.slice' phys_addr=14 data_page_size=4096 "
        "code_page_size=8192 weight2=2 weight3=3 iregs.ax=11 iregs.r9=12 iregs.40=13\n"
        "raw=x00000000 cgroup_id=8 phys_addr=0 data_page_size=0 code_page_size=0 "
        "weight2=0 weight3=0\n");
}

static void build_bare_sample(struct builder *b)
{
    add_event(b, .name = "bare", .sample_type = PERF_SAMPLE_IP, .period = 4000,
              .uses_frequency = true);
    add_sample(b, .ip = 0x10);
}

static void defaults_for_absent_fields(void **state)
{
    check_both_orders(*state, build_bare_sample, "-1 bare -1/-1 cpu=-1 mode=2 ip=10 period=4000\n",
                      "");
}

// As from a perf older than PERF_SAMPLE_IDENTIFIER.
static void build_plain_ids(struct builder *b)
{
    uint64_t fields = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
    add_event(b, .name = "a", .sample_type = fields);
    add_event(b, .name = "b", .sample_type = fields);
    add_sample(b, .time = 3, .event = 1);
    add_sample(b, .time = 2, .event = 0);
    add_switch(b, .time = 1, .event = 1, .pid = 7, .cpu = 2);
}

static void events_told_apart_by_id(void **state)
{
    check_both_orders(*state, build_plain_ids,
                      "1 switch 7/7 cpu=2 in other=-1/-1\n"
                      "2 a 0/0 cpu=0 mode=2 ip=0 period=1\n"
                      "3 b 0/0 cpu=0 mode=2 ip=0 period=1\n",
                      "");
}

static void build_guest(struct builder *b)
{
    add_event(b, .name = "host");
    add_event(b, .name = "guest");
    add_raw(b, .type = 69,
            .words = WORDS(2, builder_event_id(0), 0, 0, 0, builder_event_id(1), 0, 0, 0, 0, 0,
                           0x77, 1));
    add_sample(b, .time = 1, .event = 0, .mode = PERF_RECORD_MISC_GUEST_KERNEL);
    add_sample(b, .time = 2, .event = 1, .mode = PERF_RECORD_MISC_GUEST_USER);
    add_comm(b, .time = 3, .event = 1, .pid = 4, .name = "inside");
}

static void guests_by_id_index(void **state)
{
    check_both_orders(*state, build_guest,
                      "1 host 0/0 cpu=0 mode=4 ip=0 period=1\n"
                      "2 guest 0/0 cpu=0 mode=5 ip=0 period=1 guest=77\n"
                      "3 comm 4/4 inside guest=77\n",
                      "");
}

static void user_registers_are_fields_unless_for_unwinding(void **state)
{
    static const struct {
        const char *arch;
        uint64_t with;
        const char *fields;
    } cases[] = {
        {"x86_64", PERF_SAMPLE_CALLCHAIN, "uregs.ax=5 uregs.es=6\n"},
        {"armv7l", 0, "uregs.r0=5 uregs.sp=6\n"},
        {"aarch64", 0, "uregs.x0=5 uregs.x13=6\n"},
        {"aarch64", PERF_SAMPLE_CALLCHAIN, ""},
        {"x86_64", PERF_SAMPLE_STACK_USER, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct builder *b = builder_create(&(struct recording_spec){.arch = cases[i].arch});
        add_event(b, .sample_type = PERF_SAMPLE_REGS_USER | cases[i].with, .regs_user = 0x2001);
        add_sample(b, .user_registers = WORDS(5, 6));
        assert_string_equal(transcribe_built(*state, b, SAVE_FILE).fields, cases[i].fields);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(side_band_records),
        scratch_test(every_sample_field),
        scratch_test(defaults_for_absent_fields),
        scratch_test(events_told_apart_by_id),
        scratch_test(guests_by_id_index),
        scratch_test(user_registers_are_fields_unless_for_unwinding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
