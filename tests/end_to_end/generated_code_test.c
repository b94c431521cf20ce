// Whose code an address holds when the maps alone do not tell: after a fork, in a file that is not
// ELF, and in text that was moved. The recordings are made up, and all files lie under --symfs.
#include "support/jitdump_builder.h"
#include "support/recording_builder.h"
#include "support/scratch.h"

// Above any real pid, so that /tmp holds no map for them.
enum {
    PARENT = 5000001,
    CHILD,
    GRANDCHILD,
};

enum {
    CODE = 0x10000,
    STACK = 0x7f0000,
    MIB = 1 << 20,
    TEXT = 0x4000000 + MIB, // 6 MiB, of which 4 are whole huge pages
};

static struct builder *start_process(void)
{
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_event(b, .monotonic_clock = true, .regs_user = 0x1c0, .stack_user = 64, // rbp, rsp, rip
              .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
    add_comm(b, .pid = PARENT, .time = 1, .name = "app", .exec = true);
    return b;
}

static struct builder *start_jit(void)
{
    struct builder *b = start_process();
    add_mmap(b, .pid = PARENT, .time = 1, .start = CODE, .size = 0x1000, .path = "//anon");
    return b;
}

static void sample_at(struct builder *b, int32_t pid, uint64_t time, uint64_t ip)
{
    add_sample(b, .pid = pid, .time = time, .ip = ip);
}

static void write_map(struct scratch *scratch, int32_t pid, const char *lines)
{
    scratch_write_text(scratch, arena_format(&scratch->strings, "tmp/perf-%d.map", pid), lines);
}

static void add_dump(struct scratch *scratch, struct builder *b, int32_t pid, uint64_t time,
                     struct dump_builder *dump)
{
    const char *path = arena_format(&scratch->strings, "/jit-%d.dump", pid);
    scratch_write(scratch, path + 1, dump->bytes.bytes, dump->bytes.length);
    text_deinit(&dump->bytes);
    dump->bytes = (struct text){0};
    add_mmap(b, .pid = pid, .time = time, .start = 0x1000, .size = 0x1000, .path = path);
}

// The samples' functions, in order.
static const char *export(struct scratch *scratch, struct builder *b, const char *options)
{
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(scratch, "cpexport -qf --symfs . %s perf.data out.db", options);
    return scratch_query(scratch, "out.db",
                         "SELECT group_concat(symbol, ' ') FROM "
                         "(SELECT symbol FROM samples_view WHERE id > 0 ORDER BY id)");
}

static void a_childs_map_comes_before_its_ancestors(void **state)
{
    write_map(*state, PARENT, "10000 10 parents\n10010 10 inherited\n20000 10 later\n");
    write_map(*state, CHILD, "10000 10 childs\n");
    struct builder *b = start_jit();
    sample_at(b, PARENT, 2, CODE);
    add_fork(b, .pid = CHILD, .parent_pid = PARENT, .time = 3);
    add_fork(b, .pid = GRANDCHILD, .parent_pid = CHILD, .time = 3);
    for (int32_t pid = PARENT; pid <= GRANDCHILD; pid++) {
        sample_at(b, pid, 4, CODE);
        sample_at(b, pid, 4, CODE + 0x10);
    }
    // A change of rights keeps what was inherited; new memory has none of it, and nor has an exec.
    add_mmap(b, .pid = CHILD, .time = 5, .start = CODE, .size = 0x20000, .path = "//anon");
    sample_at(b, CHILD, 6, CODE + 0x10);
    sample_at(b, CHILD, 6, 0x20000);
    add_comm(b, .pid = CHILD, .time = 7, .name = "other", .exec = true);
    add_mmap(b, .pid = CHILD, .time = 7, .start = CODE, .size = 0x1000, .path = "//anon");
    sample_at(b, CHILD, 8, CODE + 0x10);
    assert_string_equal(export(*state, b, ""), "parents parents inherited childs inherited childs "
                                               "inherited inherited unknown unknown");
}

static void a_child_inherits_the_dump_as_of_the_fork(void **state)
{
    struct builder *b = start_jit();
    struct dump_builder dump = {0};
    dump_header(&dump, 0);
    dump_load(&dump, 2, CODE, 0x10, "early");
    dump_load(&dump, 2, CODE + 0x10, 0x10, "moved");
    dump_load(&dump, 4, CODE, 0x10, "late");
    dump_move(&dump, 4, CODE + 0x10, CODE + 0x20, 0x10);
    dump.writer = CHILD;
    dump_load(&dump, 4, CODE + 0x30, 0x10, "shared");
    add_dump(*state, b, PARENT, 1, &dump);
    add_fork(b, .pid = CHILD, .parent_pid = PARENT, .time = 3);
    for (int32_t pid = PARENT; pid <= CHILD; pid++) {
        sample_at(b, pid, 5, CODE);
        sample_at(b, pid, 5, CODE + 0x10);
    }
    dump_header(&dump, 0);
    dump_load(&dump, 7, CODE, 0x10, "own");
    add_dump(*state, b, CHILD, 6, &dump);
    sample_at(b, CHILD, 8, CODE);
    sample_at(b, CHILD, 8, CODE + 0x20);
    sample_at(b, CHILD, 8, CODE + 0x30);
    assert_string_equal(export(*state, b, ""), "late unknown early moved own unknown shared");
}

static void frames_where_a_map_lists_two_functions_are_uncertain(void **state)
{
    write_map(*state, PARENT, "10000 10 old\n10008 10 new\n10100 10 same\n10100 10 same\n");
    struct builder *b = start_jit();
    uint64_t twice = CODE + 0xa, once = CODE + 0x14, same = CODE + 0x104;
    const uint64_t leaves[] = {twice, once, twice, same}; // with two such callers each
    for (size_t i = 0; i < COUNT_OF(leaves); i++)
        add_sample(b, .pid = PARENT, .time = 2, .ip = leaves[i],
                   .chain = WORDS(PERF_CONTEXT_USER, leaves[i], twice, same, twice, once));
    assert_string_equal(export(*state, b, ""), "new new new same");
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT subject, count FROM diagnostics WHERE kind = 'uncertain'"),
        "/tmp/perf-5000001.map|10");
}

static void a_map_names_code_in_files_that_are_not_elf(void **state)
{
    static const char *const files[][2] = {
        {"/image", "first second unknown"},
        {"/Missing.DLL", "first second unknown"},
        {"/tmp/twice (deleted)", "first second unknown"},
        {"/missing.so", "unknown unknown unknown"},
    };
    scratch_write_text(*state, "image", "MZ, and then a good deal more");
    write_map(*state, PARENT, "10000 10 first\n");
    write_map(*state, CHILD, "10000 10 second\n");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct builder *b = start_process();
        add_mmap(b, .pid = PARENT, .time = 1, .start = CODE, .size = 0x1000, .offset = 0x3000,
                 .path = files[i][0]);
        add_fork(b, .pid = CHILD, .parent_pid = PARENT, .time = 2);
        sample_at(b, PARENT, 3, CODE);
        sample_at(b, CHILD, 3, CODE);
        sample_at(b, CHILD, 3, CODE + 0x10);
        assert_string_equal(export(*state, b, ""), files[i][1]);
    }
}

// Its text is one function.
static void map_large_file(struct scratch *scratch, struct builder *b, uint64_t from, uint64_t to)
{
    scratch_run(scratch, "test -e large || { echo '.type text,@function; text: .skip 6<<20; "
                         ".size text,6<<20' | as -o large.o && ld -shared -o large large.o; }");
    add_mmap(b, .pid = PARENT, .time = 2, .start = TEXT + from, .size = to - from,
             .offset = 0x1000 + from, .path = "/large");
}

static void map_memory(struct builder *b, uint64_t from, uint64_t to)
{
    add_mmap(b, .pid = PARENT, .time = 2, .start = TEXT + from, .size = to - from,
             .path = "//anon");
}

static const char *name_in_text(struct scratch *scratch, struct builder *b)
{
    sample_at(b, PARENT, 3, TEXT + 2 * MIB);
    return export(scratch, b, "");
}

static void a_programs_text_keeps_its_names_in_anonymous_memory(void **state)
{
    write_map(*state, PARENT, "4400000 10 listed\n");
    struct builder *b = start_process();
    map_large_file(*state, b, 0, 6 * MIB);
    map_memory(b, 2 * MIB, 7 * MIB);
    sample_at(b, PARENT, 3, TEXT + 2 * MIB);
    sample_at(b, PARENT, 3, TEXT + 3 * MIB);
    sample_at(b, PARENT, 3, TEXT + 6 * MIB);
    add_comm(b, .pid = PARENT, .time = 4, .name = "other", .exec = true);
    add_mmap(b, .pid = PARENT, .time = 4, .start = TEXT, .size = 4 * MIB, .path = "//anon");
    sample_at(b, PARENT, 5, TEXT + 2 * MIB);
    assert_string_equal(export(*state, b, ""), "text listed unknown unknown");
}

static struct builder *start_program(void)
{
    struct builder *b = start_process();
    add_mmap(b, .pid = PARENT, .time = 1, .start = CODE, .size = 0x1000, .path = "/program");
    return b;
}

static void a_librarys_text_needs_the_shape_of_a_move(void **state)
{
    for (int is_exact = 0; is_exact < 2; is_exact++) {
        struct builder *b = start_program();
        map_large_file(*state, b, 0, 6 * MIB);
        map_memory(b, MIB, is_exact ? 5 * MIB : 3 * MIB);
        assert_string_equal(name_in_text(*state, b), is_exact ? "text" : "unknown");

        b = start_program(); // as perf finds it in a running process
        map_large_file(*state, b, 0, MIB);
        map_memory(b, MIB, 3 * MIB);
        map_large_file(*state, b, is_exact ? 3 * MIB : 4 * MIB, 6 * MIB);
        assert_string_equal(name_in_text(*state, b), is_exact ? "text" : "unknown");
    }
    struct builder *b = start_program();
    map_large_file(*state, b, 0, 6 * MIB);
    map_memory(b, MIB, 5 * MIB);
    add_mmap(b, .pid = PARENT, .time = 2, .start = TEXT, .size = 3 * MIB, .path = "/next.so");
    map_memory(b, 2 * MIB, 3 * MIB);
    assert_string_equal(name_in_text(*state, b), "unknown");
}

// No frame pointer helps, and the leaf's address later holds a function with a larger frame.
static void a_dumps_tables_unwind_its_code(void **state)
{
    struct builder *b = start_jit();
    struct dump_builder dump = {0};
    dump_header(&dump, 0);
    dump_unwind_table(&dump, 11, 16);
    dump_load(&dump, 2, CODE, 11, "small");
    dump_load(&dump, 2, CODE + 0x100, 0x10, "bare");
    dump_unwind_table(&dump, 0x10, 8);
    dump_load(&dump, 2, CODE + 0x200, 0x10, "outer");
    dump_unwind_table(&dump, 11, 24);
    dump_load(&dump, 4, CODE, 11, "large");
    add_dump(*state, b, PARENT, 1, &dump);
    const uint64_t stack[] = {1, CODE + 0x104, CODE + 0x204, 0};
    for (uint64_t time = 3; time <= 5; time += 2)
        add_sample(b, .pid = PARENT, .time = time, .ip = CODE + 10,
                   .user_registers = WORDS(1, STACK, CODE + 10),
                   .user_stack = {stack, sizeof stack});
    export(*state, b, "");
    assert_string_equal(scratch_run(*state, "cpquery out.db folded | sort"),
                        "[truncated];bare;small 1\nouter;large 1\n");
}

static void a_dumps_lines_are_those_of_the_sample_and_the_call(void **state)
{
    struct builder *b = start_jit();
    struct dump_builder dump = {0};
    dump_header(&dump, 0);
    dump_lines(&dump, CODE, (struct dump_line[]){{CODE, 7, "a.js", 0}, {CODE + 8, 9, "b.js", 0}},
               2);
    dump_load(&dump, 2, CODE, 0x10, "f");
    add_dump(*state, b, PARENT, 1, &dump);
    add_sample(b, .pid = PARENT, .time = 3, .ip = CODE + 8,
               .chain = WORDS(PERF_CONTEXT_USER, CODE + 8, CODE + 8));
    export(*state, b, "--lines");
    assert_string_equal(
        scratch_query(*state, "out.db", "SELECT file, line FROM call_path_lines ORDER BY id"),
        "a.js|7\nb.js|9");
}

static void a_dumps_zeros_are_no_instructions(void **state)
{
    struct builder *b = start_jit();
    struct dump_builder dump = {0};
    dump_header(&dump, 0);
    for (uint64_t at = CODE; at <= CODE + 0x10; at += 0x10) {
        dump_load(&dump, 2, at, 7, at == CODE ? "padded" : "unwritten");
        memset(dump.bytes.bytes + dump.bytes.length - 6, 0, 6);
    }
    add_dump(*state, b, PARENT, 1, &dump);
    sample_at(b, PARENT, 3, CODE);
    sample_at(b, PARENT, 3, CODE + 0x12);
    export(*state, b, "--annotate");
    assert_string_equal(scratch_query(*state, "out.db", "SELECT instruction FROM instructions"),
                        "nop\n.byte 0x00, 0x00, 0x00, 0x00\n.byte 0x00, 0x00");
    assert_contains(
        scratch_query(*state, "out.db", "SELECT message FROM diagnostics WHERE kind = 'no_code'"),
        "zeros where samples fell");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_childs_map_comes_before_its_ancestors),
        scratch_test(a_child_inherits_the_dump_as_of_the_fork),
        scratch_test(frames_where_a_map_lists_two_functions_are_uncertain),
        scratch_test(a_map_names_code_in_files_that_are_not_elf),
        scratch_test(a_programs_text_keeps_its_names_in_anonymous_memory),
        scratch_test(a_librarys_text_needs_the_shape_of_a_move),
        scratch_test(a_dumps_tables_unwind_its_code),
        scratch_test(a_dumps_lines_are_those_of_the_sample_and_the_call),
        scratch_test(a_dumps_zeros_are_no_instructions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
