// Samples made of known registers and stack words, over the functions of unwind_rules.s.
#include "support/random.h"
#include "support/recording_builder.h"
#include "support/scratch.h"
#include "unwind/unwinder.h"

enum {
    PROGRAM = 0x10000000,
    MISSING = 0x20000000, // a file that is not found
    JIT = 0x30000000,
    STACK = 0x40000000,
    MAP_SIZE = 0x6000,
    INSIDE = 16, // how far into its function each address lies
};

// perf's numbers.
enum {
    BX = 1,
    DI = 5,
    BP = 6,
    SP = 7,
    IP = 8,
    R10 = 18,
    ARM64_FP = 29,
    ARM64_LR,
    ARM64_SP,
    ARM64_PC,
};

#define X86_64_MASK 0xff0fff
#define ARM64_MASK 0x1ffffffff

// One process and its unwinder.
static struct world {
    struct scratch *scratch;
    struct symbol_search search;
    struct dso_set *dsos;
    struct dso *program;
    struct mapped_dsos mapped;
    struct address_space space;
    struct unwinder *unwinder;
    struct text text;
    struct error err;
} world;

static struct dso *map(enum dso_kind kind, const char *path, uint64_t start)
{
    struct dso *dso = dso_set_add(world.dsos, kind, HOST_PID, path, path, &world.err);
    assert_non_null(dso);
    dso->request.path = dso->long_name;
    assert_true(
        range_map_overlay(&world.space.maps, (struct range){start, start + MAP_SIZE, 0, dso}));
    world.space.version++;
    return dso;
}

static void use_architecture(enum architecture architecture)
{
    unwinder_destroy(world.unwinder);
    assert_ok(world.unwinder = unwinder_create(architecture, world.dsos, &world.err), world.err);
}

// Links the functions, which `prelude` precedes, and maps the result.
static void use_program(const char *name, const char *prelude, const char *linker_options)
{
    scratch_run(world.scratch,
                "echo '%s' | as -o rules.o - \"$PROJECT/fixtures/programs/unwind_rules.s\" && "
                "ld %s -o %s rules.o",
                prelude, linker_options, name);
    world.program = map(DSO_FILE, scratch_path(world.scratch, name), PROGRAM);
    assert_ok(dso_load(world.dsos, world.program, &world.err), world.err);
}

static int setup(void **state)
{
    scratch_setup(state);
    world = (struct world){.scratch = *state};
    world.search = (struct symbol_search){.buildid_dir = world.scratch->folder,
                                          .system_root = world.scratch->folder,
                                          .recorded_here = true};
    assert_ok(world.dsos = dso_set_create(&world.search, NULL, &world.err), world.err);
    world.mapped = (struct mapped_dsos){.set = world.dsos, .machine_pid = HOST_PID};
    world.space.dsos = &world.mapped;
    use_architecture(ARCHITECTURE_X86_64);
    use_program("rules", "", "--eh-frame-hdr");
    map(DSO_FILE, "/missing/lib.so", MISSING);
    map(DSO_JIT, "/tmp/perf-1.map", JIT);
    map(DSO_MEMORY, "[stack]", STACK);
    return 0;
}

static int teardown(void **state)
{
    unwinder_destroy(world.unwinder);
    dso_set_destroy(world.dsos);
    mapped_dsos_deinit(&world.mapped);
    range_map_deinit(&world.space.maps);
    text_deinit(&world.text);
    return scratch_teardown(state);
}

static uint64_t in(const char *function)
{
    vector_each (symbol, &world.program->binary.table.symbols)
        if (strcmp(symbol->name, function) == 0)
            return PROGRAM + symbol->start + INSIDE;
    fail_msg("no symbol %s", function);
    return 0;
}

struct sample_plan {
    uint64_t registers[33]; // by perf's numbers; sp is filled in
    struct word_list stack;
    uint64_t mask;      // x86-64's by default
    uint32_t copy_size; // what was asked for; by default what `stack` holds
    bool swapped, in_kernel, no_registers;
};

static struct unwound_stack unwind_plan(struct sample_plan plan)
{
    size_t stack_size = plan.stack.count * sizeof(uint64_t);
    struct event event = {
        .sample_regs_user = plan.mask ? plan.mask : X86_64_MASK,
        .sample_stack_user = plan.copy_size ? plan.copy_size : (uint32_t)stack_size,
    };
    plan.registers[plan.mask == ARM64_MASK ? ARM64_SP : SP] = STACK;
    uint64_t values[COUNT_OF(plan.registers)];
    size_t count = 0;
    for (size_t bit = 0; bit < COUNT_OF(values); bit++)
        if (event.sample_regs_user >> bit & 1)
            values[count++] = plan.registers[bit];
    struct sample_extras extras = {
        .user_registers = {plan.no_registers ? 0 : PERF_SAMPLE_REGS_ABI_64,
                           {(const void *)values, count}},
        .user_stack =
            cursor_over(stack_size ? (const void *)plan.stack.items : "", stack_size, plan.swapped),
    };
    static struct record record; // a result may point into it
    record = (struct record){.mode = plan.in_kernel ? MODE_KERNEL : MODE_USER,
                             .event = &event,
                             .sample = {.ip = plan.registers[IP], .extras = &extras}};
    struct unwound_stack stack;
    assert_ok(unwinder_unwind(world.unwinder, &record, &world.space, &stack, &world.err),
              world.err);
    if (stack.truncated)
        assert_ok(unwinder_count_cut(world.unwinder, &record, &world.space, stack.end, &world.err),
                  world.err);
    return stack;
}
#define unwind(...) unwind_plan((struct sample_plan){__VA_ARGS__})

// The leaf first. Outside the program a frame is its address; "..." ends a truncated stack.
static const char *names(struct unwound_stack stack)
{
    text_clear(&world.text);
    for (size_t i = 0; i < stack.count; i++) {
        const struct symbol *symbol =
            symbol_table_find(&world.program->binary.table, stack.addresses[i] - PROGRAM);
        text_append_string(&world.text, i ? " " : "");
        if (symbol)
            text_append_string(&world.text, symbol->name);
        else
            text_format(&world.text, "%llx", (unsigned long long)stack.addresses[i]);
    }
    text_append_string(&world.text, stack.truncated ? "..." : "");
    return text_string(&world.text);
}
#define assert_stack(expected, ...) assert_string_equal(names(unwind(__VA_ARGS__)), expected)

// A line of "subject, count: message" for each cause.
static const char *report(void)
{
    struct diagnostics diagnostics = {0};
    unwinder_report(world.unwinder, &diagnostics);
    text_clear(&world.text);
    vector_each (entry, &diagnostics.list) {
        assert_int_equal(entry->kind, DIAGNOSTIC_TRUNCATED_STACK);
        text_format(&world.text, "%s, %d: %s\n", entry->subject, (int)entry->count, entry->message);
    }
    diagnostics_deinit(&diagnostics);
    return text_string(&world.text);
}

static void callers_lie_in_their_calls(void **state)
{
    (void)state;
    uint64_t after_last_byte = in("plain") - INSIDE + 64;
    struct unwound_stack stack = unwind(.registers = {[IP] = in("grows")},
                                        .stack = WORDS(1, 2, after_last_byte, in("outermost")));
    assert_string_equal(names(stack), "grows plain outermost");
    assert_int_equal(stack.addresses[0], in("grows"));
    assert_int_equal(stack.addresses[1], after_last_byte - 1);
    assert_string_equal(report(), "");
}

static void each_row_has_its_own_rule(void **state)
{
    (void)state;
    for (uint64_t offset = 64; offset-- > 0;)
        assert_stack(offset >= 8 && offset < 32 ? "grows _start" : "grows outermost",
                     .registers = {[IP] = in("grows") - INSIDE + offset},
                     .stack = WORDS(in("outermost"), 0, in("_start")));
}

static void follows_the_registers_that_a_cfa_uses(void **state)
{
    (void)state;
    uint64_t end = in("outermost");
    assert_stack("by_rbp by_rbp outermost", .registers = {[IP] = in("by_rbp"), [BP] = STACK + 8},
                 .stack = WORDS(1, STACK + 32, in("by_rbp"), 1, 0, end));
    assert_stack("popped_rbp by_rbp outermost",
                 .registers = {[IP] = in("popped_rbp"), [BP] = STACK + 16},
                 .stack = WORDS(in("by_rbp"), 1, 0, end));
    assert_stack("plain by_rbx outermost", .registers = {[IP] = in("plain"), [BX] = STACK + 16},
                 .stack = WORDS(in("by_rbx"), 1, end));
    assert_stack("saves_rbx by_rbx outermost", .registers = {[IP] = in("saves_rbx"), [BX] = 1},
                 .stack = WORDS(STACK + 24, in("by_rbx"), 1, end));
    assert_stack("by_r10 outermost", .registers = {[IP] = in("by_r10"), [R10] = STACK + 16},
                 .stack = WORDS(1, end));
    assert_stack("realigns by_rbp outermost",
                 .registers = {[IP] = in("realigns"), [BP] = STACK + 8},
                 .stack = WORDS(STACK + 32, STACK + 32, 1, in("by_rbp"), 0, end));
    assert_stack("returns_by_rdi plain outermost",
                 .registers = {[IP] = in("returns_by_rdi"), [DI] = in("plain")},
                 .stack = WORDS(end));
}

static void a_call_does_not_keep_scratch_registers(void **state)
{
    (void)state;
    assert_stack("plain by_r10...", .registers = {[IP] = in("plain"), [R10] = STACK + 16},
                 .stack = WORDS(in("by_r10"), in("outermost")));
}

static void a_signal_frame_restores_an_exact_frame(void **state)
{
    (void)state;
    uint64_t first_byte = in("by_r10") - INSIDE;
    struct unwound_stack stack = unwind(.registers = {[IP] = in("plain")},
                                        .stack = WORDS(in("trampoline"), STACK + 32, first_byte,
                                                       STACK + 48, 1, in("outermost")));
    assert_string_equal(names(stack), "plain trampoline by_r10 outermost");
    assert_int_equal(stack.addresses[1], in("trampoline"));
    assert_int_equal(stack.addresses[2], first_byte);

    assert_stack("trampoline plain...", .registers = {[IP] = in("trampoline")},
                 .stack = WORDS(STACK - 4096, in("plain"), 0));
    assert_contains(report(), "alternate signal stack, 1: ");
}

static void tells_a_whole_stack(void **state)
{
    (void)state;
    assert_stack("plain", .registers = {[IP] = in("plain")}, .stack = WORDS(0));
    assert_stack("plain _start", .registers = {[IP] = in("plain")}, .stack = WORDS(in("_start")));
    assert_stack("plain clone", .registers = {[IP] = in("plain")}, .stack = WORDS(in("clone")));
    assert_stack("clone...", .registers = {[IP] = in("clone")}, .stack = WORDS(1));
    assert_stack("_start", .registers = {[IP] = in("_start")}, .copy_size = 8192);
}

static void knows_the_entry_point_of_a_stripped_file(void **state)
{
    (void)state;
    uint64_t start = in("_start"), bare = in("bare");
    use_program("stripped", "", "-s");
    assert_false(unwind(.registers = {[IP] = start}, .stack = WORDS(1)).truncated);
    assert_true(unwind(.registers = {[IP] = bare}, .stack = WORDS(1)).truncated);
}

static void a_vdsos_entry_point_has_callers(void **state)
{
    (void)state;
    use_program("vdso", ".globl plain", "-shared -N --no-warn-rwx-segments -e plain");
    assert_int_equal(world.program->binary.code->segments.count, 1);
    assert_stack("plain outermost", .registers = {[IP] = in("plain")},
                 .stack = WORDS(in("outermost")));
}

static void names_a_copy_size_that_would_do(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++)
        assert_stack("plain grows...", .registers = {[IP] = in("plain")},
                     .stack = WORDS(in("grows"), 1));
    assert_string_equal(report(), "stack copy, 2: The stack is larger than the 16 bytes that were "
                                  "copied. Record with --call-graph dwarf,24576.\n");
}

static void goes_to_any_depth(void **state)
{
    (void)state;
    static uint64_t words[8150]; // what the kernel leaves of the largest copy
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = in("plain");
    struct unwound_stack stack = unwind(.registers = {[IP] = in("plain")},
                                        .stack = {words, COUNT_OF(words)}, .copy_size = 65528);
    assert_int_equal(stack.count, COUNT_OF(words) + 1);
    assert_contains(report(), "the most that perf can copy");
}

static void a_sample_may_lack_its_parts(void **state)
{
    (void)state;
    assert_stack("", .no_registers = true, .in_kernel = true);
    assert_string_equal(report(), "");
    assert_stack("plain...", .registers = {[IP] = in("plain")}, .copy_size = 8192);
    assert_stack("plain...", .registers = {[IP] = in("plain")}, .copy_size = 8192,
                 .in_kernel = true);
    assert_stack("...", .registers = {[IP] = 0x1234}, .copy_size = 8192, .in_kernel = true);
    assert_contains(report(), "unreadable stack, 3: ");
    assert_stack("plain...", .registers = {[IP] = in("plain")}, .stack = WORDS(0), .mask = 1 << SP);
    assert_contains(report(), "user registers, 1: ");
    assert_stack("by_rbp...", .registers = {[IP] = in("by_rbp")}, .stack = WORDS(0),
                 .mask = 1 << SP | 1 << IP);
    assert_contains(report(), "user registers, 2: ");
}

static void never_loops_or_invents_a_caller(void **state)
{
    (void)state;
    assert_stack("plain stays...", .registers = {[IP] = in("plain")},
                 .stack = WORDS(in("stays"), 1));
    assert_stack("plain...", .registers = {[IP] = in("plain")}, .stack = WORDS(0x1234));
    assert_stack("plain...", .registers = {[IP] = in("plain")}, .stack = WORDS(in("table")));
    assert_stack("plain...", .registers = {[IP] = in("plain")}, .stack = WORDS(STACK + 8));
    assert_contains(report(), "wrong unwind information, 4: ");
    assert_true(unwind(.registers = {[IP] = in("calls_itself")}, .stack = WORDS(1, 1)).truncated);
    assert_stack("bare bare...", .registers = {[IP] = in("bare"), [BP] = STACK},
                 .stack = WORDS(STACK, in("bare")));
}

static void follows_frame_pointers_without_cfi(void **state)
{
    (void)state;
    assert_stack("30000010 3000001f bare plain outermost",
                 .registers = {[IP] = JIT + 0x10, [BP] = STACK + 8},
                 .stack = WORDS(1, STACK + 24, JIT + 0x20, STACK + 40, in("bare"), 1, in("plain"),
                                in("outermost")));
    assert_stack("bare bare", .registers = {[IP] = in("bare"), [BP] = STACK},
                 .stack = WORDS(0, in("bare")));
    assert_string_equal(report(), "");

    assert_stack("bare...", .registers = {[IP] = in("bare"), [BP] = 0}, .stack = WORDS(1));
    assert_stack("bare...", .registers = {[IP] = in("bare"), [BP] = STACK},
                 .stack = WORDS(0, in("table")));
    assert_contains(report(), "/rules, 2: The code has no unwind information");
    assert_stack("30000010...", .registers = {[IP] = JIT + 0x10, [BP] = 5}, .stack = WORDS(1));
    assert_contains(report(), "/tmp/perf-1.map, 1: ");
    assert_stack("30000010...", .registers = {[IP] = JIT + 0x10, [BP] = STACK + 64},
                 .stack = WORDS(1));
    assert_contains(report(), "stack copy, 1: ");
    assert_stack("1234...", .registers = {[IP] = 0x1234}, .stack = WORDS(1));
    assert_contains(report(), "unmapped code, 1: ");
}

static void crosses_a_missing_file_only_by_its_own_frame_pointer(void **state)
{
    (void)state;
    assert_stack("20000010 plain outermost", .registers = {[IP] = MISSING + 0x10, [BP] = STACK + 8},
                 .stack = WORDS(in("table"), 0, in("plain"), in("outermost")));
    // This frame pointer is that of by_rbp, which would be left out.
    assert_stack("20000010...", .registers = {[IP] = MISSING + 0x10, [BP] = STACK + 8},
                 .stack = WORDS(in("by_rbp"), 0, in("plain"), in("outermost")));
    assert_contains(report(), "/missing/lib.so, 1: The file that ran was not found");
}

static void arm64_takes_the_link_register_on_evidence(void **state)
{
    (void)state;
    use_architecture(ARCHITECTURE_ARM64);
    const uint64_t signature = UINT64_C(0x002a) << 48 | UINT64_C(0x35) << 39;
    const struct {
        uint64_t link;
        const char *stack;
    } cases[] = {
        {JIT + 0x20 + signature, "20000010 3000001f 3000002f"},
        {JIT + 0x30, "20000010 3000002f"},     // the record is the leaf's own
        {MISSING + 0x08, "20000010 3000002f"}, // left over from a call
        {7, "20000010 3000002f"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_stack(
            cases[i].stack,
            .registers =
                {[ARM64_PC] = MISSING + 0x10, [ARM64_FP] = STACK, [ARM64_LR] = cases[i].link},
            .stack = WORDS(0, JIT + 0x30 + signature), .mask = ARM64_MASK);
}

static void reads_the_stack_in_the_recordings_byte_order(void **state)
{
    (void)state;
    assert_stack("plain outermost", .registers = {[IP] = in("plain")},
                 .stack = WORDS(__builtin_bswap64(in("outermost"))), .swapped = true);
}

static void infers_an_unstated_architecture(void **state)
{
    (void)state;
    use_architecture(ARCHITECTURE_UNKNOWN); // by the mask
    assert_stack("30000010 outermost", .registers = {[IP] = JIT + 0x10, [BP] = STACK},
                 .stack = WORDS(0, in("outermost")));
    use_architecture(ARCHITECTURE_UNKNOWN); // by the file
    assert_stack("30000010...", .registers = {[IP] = JIT + 0x10}, .stack = WORDS(1), .mask = 0x1ff);
    assert_stack("plain outermost", .registers = {[IP] = in("plain")},
                 .stack = WORDS(in("outermost")), .mask = 0x1ff);
}

static void another_architecture_gives_the_leaf(void **state)
{
    (void)state;
    use_architecture(ARCHITECTURE_OTHER);
    assert_stack("plain...", .registers = {[IP] = in("plain")}, .stack = WORDS(in("outermost")));
    assert_stack("...", .registers = {[IP] = in("plain")}, .in_kernel = true);
    assert_contains(report(), "architecture, 2: ");
}

static void a_new_mapping_replaces_cached_rules(void **state)
{
    (void)state;
    assert_stack("plain", .registers = {[IP] = in("plain")}, .stack = WORDS(0));
    map(DSO_FILE, "/missing/other.so", PROGRAM);
    assert_stack("plain...", .registers = {[IP] = in("plain")}, .stack = WORDS(0));
}

static void assert_bounds(uint64_t address, uint64_t expected_start, uint64_t expected_end)
{
    uint64_t start, end;
    assert_ok(unwinder_function_bounds(world.unwinder, world.program, address - PROGRAM, &start,
                                       &end, &world.err),
              world.err);
    assert_int_equal(start, expected_start);
    assert_int_equal(end, expected_end);
}

static void finds_entries_in_every_form_of_cfi(void **state)
{
    (void)state;
    static const char *const forms[][3] = {
        {"indexed", "", "--eh-frame-hdr -pie"},
        {"unindexed", "", ""},
        {"debug", ".cfi_sections .debug_frame", ""},
        {"packed", ".cfi_sections .debug_frame", "--compress-debug-sections=zlib"},
        {"old-packed", ".cfi_sections .debug_frame", "--compress-debug-sections=zlib-gnu"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        use_program(forms[i][0], forms[i][1], forms[i][2]);
        const char *const functions[] = {"outermost", "grows", "trampoline", "calls_itself"};
        for (size_t f = 0; f < COUNT_OF(functions); f++) {
            uint64_t start = in(functions[f]) - INSIDE;
            for (uint64_t offset = 0; offset < 64; offset += 21)
                assert_bounds(start + offset, start - PROGRAM, start - PROGRAM + 64);
        }
        assert_bounds(PROGRAM, 0, 0);
        assert_bounds(in("_start") - INSIDE, 0, 0);
        assert_bounds(in("bare"), 0, 0);
        assert_stack("grows outermost", .registers = {[IP] = in("grows")},
                     .stack = WORDS(1, 2, in("outermost")));
    }
}

static void any_stack_gives_a_bounded_walk(void **state)
{
    (void)state;
    struct random random = {5};
    uint64_t first = in("outermost") - INSIDE, size = in("clone") - first;
    for (int round = 0; round < 20000; round++) {
        uint64_t words[32];
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = random_below(&random, 2) ? first + 1 + random_below(&random, size)
                                                : STACK + 8 * random_below(&random, 40);
        struct unwound_stack stack =
            unwind(.registers = {[IP] = first + random_below(&random, size),
                                 [BP] = words[0],
                                 [BX] = words[1],
                                 [DI] = words[2],
                                 [R10] = words[3]},
                   .stack = {words, COUNT_OF(words)});
        assert_in_range(stack.count, 1, 2 * COUNT_OF(words) + 2);
        assert_in_range(stack.addresses[0], first, first + size);
    }
}

#define world_test(function) cmocka_unit_test_setup_teardown(function, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        world_test(callers_lie_in_their_calls),
        world_test(each_row_has_its_own_rule),
        world_test(follows_the_registers_that_a_cfa_uses),
        world_test(a_call_does_not_keep_scratch_registers),
        world_test(a_signal_frame_restores_an_exact_frame),
        world_test(tells_a_whole_stack),
        world_test(knows_the_entry_point_of_a_stripped_file),
        world_test(a_vdsos_entry_point_has_callers),
        world_test(names_a_copy_size_that_would_do),
        world_test(goes_to_any_depth),
        world_test(a_sample_may_lack_its_parts),
        world_test(never_loops_or_invents_a_caller),
        world_test(follows_frame_pointers_without_cfi),
        world_test(crosses_a_missing_file_only_by_its_own_frame_pointer),
        world_test(arm64_takes_the_link_register_on_evidence),
        world_test(reads_the_stack_in_the_recordings_byte_order),
        world_test(infers_an_unstated_architecture),
        world_test(another_architecture_gives_the_leaf),
        world_test(a_new_mapping_replaces_cached_rules),
        world_test(finds_entries_in_every_form_of_cfi),
        world_test(any_stack_gives_a_bounded_walk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
