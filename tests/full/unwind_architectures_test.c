// self_sampler.c, built in many ways for each CPU, samples itself; the samples become a recording.
// Every one of them must unwind to a stack that the program can have.
#include "base/cursor.h"
#include "base/file.h"
#include "support/recording_builder.h"
#include "support/scratch.h"

#include <stdio.h>

enum {
    PID = 7,
    REGISTER_COUNT = 33,
    COPY_SIZE = 32768,
    MOST_FRAMES = 64,
};

struct target {
    const char *compiler, *emulator;
    const char *arch; // the kernel's
    uint64_t mask;
    unsigned pc;
    bool is_32_bit;
    bool libc_has_cfi;
};

#define QEMU(cpu, triple) "qemu-" cpu " -L /usr/" triple " -E LD_LIBRARY_PATH=/usr/" triple "/lib"
#define ON_I386 "i686-linux-gnu-gcc", QEMU("i386", "i686-linux-gnu")
#define ON_ARM "arm-linux-gnueabihf-gcc -g", QEMU("arm", "arm-linux-gnueabihf")

static const struct target x86_64 = {"gcc", "", "x86_64", 0xff0fff, 8, false, true};
static const struct target x86_64_clang = {"clang", "", "x86_64", 0xff0fff, 8, false, true};
static const struct target x86_32 = {ON_I386, "i686", 0xffff, 8, true, true};
static const struct target x86_32_on_64 = {ON_I386, "x86_64", 0xff0fff, 8, true, true};
static const struct target x86_32_unstated = {ON_I386, NULL, 0xffff, 8, true, true};
static const struct target arm_64 = {"aarch64-linux-gnu-gcc",
                                     QEMU("aarch64", "aarch64-linux-gnu"),
                                     "aarch64",
                                     0x1ffffffff,
                                     32,
                                     false,
                                     true};
static const struct target arm_32 = {ON_ARM, "armv7l", 0xffff, 15, true, false};
static const struct target arm_32_on_64 = {ON_ARM, "aarch64", 0x1ffffffff, 15, true, false};
static const struct target arm_32_unstated = {ON_ARM, NULL, 0xffff, 15, true, false};

// qemu's maps do not say truly what is executable, so all that may be code counts as such.
static void add_maps(struct builder *b, const char *maps)
{
    for (const char *line = maps; *line; line = strchr(line, '\n') + 1) {
        char *at, path[4096] = "";
        uint64_t start = strtoull(line, &at, 16), end = strtoull(at + 1, &at, 16);
        bool executable = at[3] == 'x';
        uint64_t offset = strtoull(at + 5, NULL, 16);
        const char *name = line + strcspn(line, "/[\n");
        snprintf(path, sizeof path, "%.*s", (int)strcspn(name, "\n"), name);
        if (!*path && executable) // the kernel has a nop before its signal trampoline; qemu has not
            start -= 4;
        add_mmap(b, .pid = PID, .start = start, .size = end - start, .offset = offset,
                 .path = *path ? path : "//anon", .not_executable = !executable && *path != '/');
    }
}

// As the kernels of x86 and arm64 follow frame pointers.
static size_t walk_frames(const struct target *target, const uint64_t *registers,
                          struct cursor stack, uint64_t chain[MOST_FRAMES])
{
    bool is_arm = target == &arm_64;
    uint64_t frame = registers[is_arm ? 29 : 6], sp = registers[is_arm ? 31 : 7];
    size_t count = 0, word = target->is_32_bit ? 4 : 8;
    chain[count++] = PERF_CONTEXT_USER;
    chain[count++] = registers[target->pc];
    while (count < MOST_FRAMES) {
        struct cursor record = stack;
        cursor_take(&record, frame - sp);
        frame = cursor_unsigned(&record, word);
        chain[count] = cursor_unsigned(&record, word);
        if (record.overrun)
            break;
        count++;
    }
    return count;
}

static void add_samples(struct builder *b, const struct target *target, const char *path,
                        bool as_chains)
{
    struct text dump = {0};
    assert_int_equal(file_load(path, PATH_FROM_USER, SIZE_MAX / 2, &dump), 0);
    struct cursor c = cursor_over(dump.bytes, dump.length, false);
    for (uint64_t time = 1; cursor_left(&c); time++) {
        uint64_t registers[REGISTER_COUNT], sampled[REGISTER_COUNT];
        cursor_copy(&c, registers, sizeof registers);
        uint64_t ip = registers[target->pc];
        if (target == &arm_32_on_64) { // as older kernels report it
            registers[32] = ip;
            registers[15] = 0;
        }
        size_t count = 0;
        for (size_t bit = 0; bit < REGISTER_COUNT; bit++)
            if (target->mask >> bit & 1)
                sampled[count++] = registers[bit];
        struct cursor stack = cursor_split(&c, cursor_u64(&c));
        assert_false(c.overrun);
        uint64_t chain[MOST_FRAMES];
        size_t depth = as_chains ? walk_frames(target, registers, stack, chain) : 0;
        add_sample(b, .pid = PID, .time = time, .ip = ip, .user_registers = {sampled, count},
                   .chain = {chain, depth}, .is_32_bit = target->is_32_bit,
                   .user_stack = {stack.at, cursor_left(&stack)});
    }
    text_deinit(&dump);
}

static void export_as(struct scratch *scratch, const struct target *target, bool as_chains)
{
    struct builder *b = builder_create(&(struct recording_spec){.arch = target->arch});
    add_event(b, .name = "cpu-clock", .regs_user = target->mask,
              .stack_user = as_chains ? 0 : COPY_SIZE,
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_REGS_USER |
                             (as_chains ? 0 : PERF_SAMPLE_STACK_USER),
              .exclude_callchain_user = !as_chains);
    add_comm(b, .pid = PID, .name = "program", .exec = true);
    add_maps(b, scratch_run(scratch, "cat maps"));
    add_samples(b, target, scratch_path(scratch, "samples"), as_chains);
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(scratch, "cpexport -q --symfs / perf.data %s.db", as_chains ? "chains" : "out");
}

// Builds the program with `options`, runs `then` and the program, and exports its samples.
static void export_samples(struct scratch *scratch, const struct target *target,
                           const char *options, const char *then)
{
    scratch_run(scratch, "%s -O2 %s -o program \"$PROJECT/fixtures/programs/self_sampler.c\" && %s",
                target->compiler, options, then);
    scratch_run(scratch, "env -i %s ./program 2>maps >samples", target->emulator);
    export_as(scratch, target, false);
}

// The distinct stacks in terms of the program's own functions, each on a line that a ; starts.
static const char *own_stacks(struct scratch *scratch)
{
    return scratch_query(
        scratch, "out.db",
        "SELECT DISTINCT ';' || (SELECT group_concat(function, ';') FROM (SELECT function "
        "FROM sample_frames WHERE sample_id = samples.id AND function IN ('[truncated]', '_start', "
        "'main', 'variable_frame', 'aligned_frame', 'recurse', 'leaf', 'signalled', 'handler') "
        "ORDER BY depth)) FROM samples WHERE id > 0");
}

// Each stack is an outer part of one of the two deepest, and both of those occur.
static void assert_stacks(const char *stacks, const char *const deepest[2], bool may_be_cut)
{
    bool seen[2] = {false, false};
    for (const char *line = stacks; *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        bool possible = may_be_cut && strncmp(line, ";[truncated]", length) == 0;
        for (size_t i = 0; i < 2; i++) {
            bool is_part = strncmp(line, deepest[i], length) == 0;
            possible |= is_part;
            seen[i] |= is_part && !deepest[i][length];
        }
        if (!possible)
            fail_msg("an impossible stack: %.*s", (int)length, line);
        line += length;
    }
    if (!seen[0] || !seen[1])
        fail_msg("a stack is missing from:\n%s", stacks);
}

#define KEEPING_FRAMES "-fno-omit-frame-pointer"

struct variant {
    const char *name;
    const struct target *target;
    const char *options, *then;
};

static const struct variant *variant_of_test;

// Each chain is the unwound stack from main on, but where it has a mark. Some have none. A signal
// trampoline in the vdso or the emulator has no file here, so nothing tells what it is.
static void assert_chains_fit(struct scratch *scratch, const struct target *target)
{
    export_as(scratch, target, true);
    scratch_write_text(
        scratch, "pairs.sql",
        "ATTACH 'chains.db' AS c; CREATE TEMP VIEW pairs AS SELECT DISTINCT truth, got FROM "
        "(SELECT samples.id, stack AS truth FROM samples JOIN stacks ON stacks.id = call_path_id) "
        "JOIN (SELECT s.id, stack AS got FROM c.samples s JOIN c.stacks t ON t.id = call_path_id) "
        "USING (id) WHERE id > 0 AND truth GLOB '*;main;*' AND truth NOT GLOB '*;kill;unknown*';\n"
        "SELECT got || ' is ' || truth FROM pairs WHERE truth NOT GLOB '*' || "
        "replace(replace(substr(got, max(instr(got, ';main;'), 1)), '[truncated]', ''), "
        "'[skipped];', '*') OR got NOT GLOB '*[[]*' AND got NOT GLOB '*;main;*';\n"
        "SELECT count(*) > 0 FROM pairs WHERE got GLOB '*;main;variable_frame;aligned_frame;"
        "recurse;recurse;leaf*';\n");
    assert_string_equal(scratch_run(scratch, "sqlite3 out.db <pairs.sql"), "1\n");
}

static void unwinds_every_sample(void **state)
{
    static const char *const whole[] = {
        ";_start;main;variable_frame;aligned_frame;recurse;recurse;leaf",
        ";_start;main;signalled;handler;leaf",
    };
    static const char *const cut_at_libc[] = {
        ";[truncated];main;variable_frame;aligned_frame;recurse;recurse;leaf",
        ";[truncated];handler;leaf",
    };
    struct scratch *scratch = *state;
    const struct variant *variant = variant_of_test;
    bool is_whole = variant->target->libc_has_cfi;
    export_samples(scratch, variant->target, variant->options, variant->then ? variant->then : ":");
    assert_stacks(own_stacks(scratch), is_whole ? whole : cut_at_libc, !is_whole);
    const char *causes = scratch_query(
        scratch, "out.db", "SELECT message FROM diagnostics WHERE kind = 'truncated_stack'");
    if (is_whole)
        assert_string_equal(causes, "");
    else
        assert_contains(causes, "only .ARM.exidx");
    if (strstr(variant->options, KEEPING_FRAMES))
        assert_chains_fit(scratch, variant->target);
}

#define SPLIT_DEBUG_FILE                                                            \
    "objcopy --only-keep-debug --compress-debug-sections program program.debug && " \
    "objcopy --strip-debug --add-gnu-debuglink=program.debug program"

static const struct variant variants[] = {
    {"x86-64, GNU ld", &x86_64, "", NULL},
    {"x86-64, GNU ld, IBT", &x86_64, "-fcf-protection -Wl,-z,ibtplt", NULL},
    {"x86-64, lld", &x86_64, "-fuse-ld=lld", NULL},
    {"x86-64, lld, no PIE", &x86_64, "-fuse-ld=lld -no-pie", NULL},
    {"x86-64, mold", &x86_64, "-fuse-ld=mold", NULL},
    {"x86-64, clang", &x86_64_clang, "", NULL},
    {"x86-64, frame pointers", &x86_64, "-O0", NULL},
    {"x86-64, chains", &x86_64, KEEPING_FRAMES, NULL},
    {"x86-64, static", &x86_64, "-static", NULL},
    {"x86-64, .debug_frame apart", &x86_64, "-g -fno-asynchronous-unwind-tables", SPLIT_DEBUG_FILE},
    {"i386", &x86_32, "", NULL},
    {"i386 on x86-64, static", &x86_32_on_64, "-static", NULL},
    {"i386, chains", &x86_32, KEEPING_FRAMES, NULL},
    {"i386, not stated", &x86_32_unstated, "-O0", NULL},
    {"arm64", &arm_64, KEEPING_FRAMES, NULL},
    {"arm64, static, no frame pointers", &arm_64, "-static -fomit-frame-pointer", NULL},
    {"arm64, signed returns", &arm_64, "-mbranch-protection=standard", NULL},
    {"ARM, Thumb", &arm_32, "-mthumb", NULL},
    {"ARM on arm64", &arm_32_on_64, "-marm", NULL},
    {"ARM, not stated, static", &arm_32_unstated, "-static", NULL},
};

// cmocka hands a test's initial state to its setup.
static int setup(void **state)
{
    variant_of_test = *state;
    return scratch_setup(state);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(variants)];
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        tests[i] = (struct CMUnitTest){variants[i].name, unwinds_every_sample, setup,
                                       scratch_teardown, (void *)&variants[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
