// The chains that arm64's and PowerPC's kernels record in each state of link_states.S.
#include "support/recording_builder.h"
#include "support/scratch.h"

enum {
    PID = 7,
    START = 0x10000, // both the address of _start and its offset
};

static struct builder *start(struct scratch *s, const char *arch, const char *target, uint64_t regs)
{
    scratch_run(s,
                "clang --target=%s -nostdlib -static -fuse-ld=lld -Wl,-Ttext=%#x,--image-base=0,"
                "--eh-frame-hdr \"$PROJECT/fixtures/programs/link_states.S\" -o app",
                target, START);
    struct builder *b = builder_create(&(struct recording_spec){.arch = arch});
    add_event(b, .name = "cpu-clock", .regs_user = regs,
              .sample_type = DEFAULT_SAMPLE_TYPE | (regs ? PERF_SAMPLE_REGS_USER : 0));
    add_mmap(b, .pid = PID, .start = START, .size = 0x1000, .offset = START,
             .path = scratch_path(s, "app"));
    return b;
}

static uint64_t at(struct scratch *s, const char *label)
{
    return START + strtoull(scratch_run(s, "nm app | grep -w %s", label), NULL, 16);
}

static const char *stacks(struct scratch *s, struct builder *b)
{
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    return scratch_run(s, "cpexport -q --symfs / perf.data out.db && "
                          "cpquery out.db folded --samples");
}

static void arm64_gains_the_caller_only_where_it_is_missing(void **state)
{
    struct scratch *s = *state;
    struct builder *b = start(s, "aarch64", "aarch64-linux-gnu", 1 << 30);
    uint64_t root = at(s, "after_outer"), caller = at(s, "after_inner");
    uint64_t signature = UINT64_C(0x35) << 48, stale = at(s, "after_leaf");
    const uint64_t lacking[] = {at(s, "frameless"), at(s, "allocated"), at(s, "saved")};
    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        add_sample(b, .pid = PID, .ip = lacking[i], .user_registers = WORDS(caller | signature),
                   .chain = WORDS(PERF_CONTEXT_USER, lacking[i], root));
    add_sample(b, .pid = PID, .ip = lacking[2], .user_registers = WORDS(caller),
               .chain = WORDS(PERF_CONTEXT_USER, lacking[2], caller, root));
    add_sample(b, .pid = PID, .ip = stale, .user_registers = WORDS(stale),
               .chain = WORDS(PERF_CONTEXT_USER, stale, caller, root));
    // The same chain as the first, but for the register.
    add_sample(b, .pid = PID, .ip = lacking[0], .user_registers = WORDS(0),
               .chain = WORDS(PERF_CONTEXT_USER, lacking[0], root));
    assert_string_equal(stacks(s, b), "_start;[skipped];inner 1\n_start;outer;inner 5\n");
}

static void check_breaks(struct scratch *s, const char *arch, const char *target, bool has_slots)
{
    struct builder *b = start(s, arch, target, 0);
    uint64_t leaf = at(s, "after_leaf"), caller = at(s, "after_inner");
    add_sample(b, .pid = PID, .ip = leaf,
               .chain = has_slots ? WORDS(PERF_CONTEXT_USER, leaf, leaf, caller)
                                  : WORDS(PERF_CONTEXT_USER, leaf, caller));
    assert_string_equal(stacks(s, b), "[truncated];outer;inner 1\n");
    scratch_run(s, "rm out.db");
}

static void a_chain_that_ends_early_is_cut(void **state)
{
    check_breaks(*state, "aarch64", "aarch64-linux-gnu", false);
    check_breaks(*state, "ppc64le", "powerpc64le-linux-gnu", true);
}

static void powerpc_keeps_the_register_and_the_slot_only_as_frames(void **state)
{
    struct scratch *s = *state;
    struct builder *b = start(s, "ppc64le", "powerpc64le-linux-gnu", 0);
    uint64_t root = at(s, "after_outer"), caller = at(s, "after_inner");
    uint64_t stale = at(s, "after_leaf"), frameless = at(s, "frameless");
    add_sample(b, .pid = PID, .ip = frameless,
               .chain = WORDS(PERF_CONTEXT_USER, frameless, caller, root));
    const uint64_t framed[][3] = {{at(s, "allocated"), caller, stale},
                                  {at(s, "saved"), caller, caller},
                                  {stale, stale, caller}};
    for (size_t i = 0; i < COUNT_OF(framed); i++)
        add_sample(b, .pid = PID, .ip = framed[i][0],
                   .chain =
                       WORDS(PERF_CONTEXT_USER, framed[i][0], framed[i][1], framed[i][2], root));
    assert_string_equal(stacks(s, b), "_start;outer;inner 4\n");

    assert_int_equal(
        strtoull(scratch_run(s, "cpquery out.db probe inner | sed 's/.*://'"), NULL, 16),
        frameless);
    assert_string_equal(
        scratch_run(s, "cpexport -q -o merged.db out.db && cpquery merged.db probe inner"),
        scratch_run(s, "cpquery out.db probe inner"));
    assert_int_equal(
        strtoull(scratch_run(s, "cpquery out.db probe inner+4 | sed 's/.*://'"), NULL, 16),
        frameless - 4);
}

static void powerpc_kernel_chains_lose_their_zeros_and_stale_links(void **state)
{
    struct scratch *s = *state;
    const uint64_t text = 0xc000000000000000, leaf = text + 0x110, caller = text + 0x210;
    scratch_write_text(s, "kallsyms",
                       "c000000000000000 T _text\nc000000000000100 T leaf\n"
                       "c000000000000200 T caller\nc000000000000300 T _etext\n");
    struct builder *b = builder_create(&(struct recording_spec){.arch = "ppc64le"});
    add_mmap(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = -1, .start = text, .size = 0x300,
             .offset = text, .path = "[kernel.kallsyms]_text");
    const uint64_t entries[][2] = {{caller, 0}, {0, caller}, {leaf + 8, caller}};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        add_sample(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = PID, .ip = leaf,
                   .chain = WORDS(PERF_CONTEXT_KERNEL, leaf, entries[i][0], entries[i][1]));
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "cpexport -q --kallsyms kallsyms perf.data out.db");
    assert_string_equal(scratch_query(s, "out.db",
                                      "SELECT DISTINCT stack FROM samples JOIN stacks ON "
                                      "stacks.id = call_path_id WHERE samples.id > 0"),
                        "caller;leaf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(arm64_gains_the_caller_only_where_it_is_missing),
        scratch_test(a_chain_that_ends_early_is_cut),
        scratch_test(powerpc_keeps_the_register_and_the_slot_only_as_frames),
        scratch_test(powerpc_kernel_chains_lose_their_zeros_and_stale_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
