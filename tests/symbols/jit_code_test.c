#include "support/jitdump_builder.h"
#include "support/random.h"
#include "support/scratch.h"
#include "symbols/jit/jit_code.h"
#include "symbols/jit/jitdump.h"

#include <unistd.h>

// Above any real pid, so that /tmp holds no map for it.
#define PID 5000000
#define MAP_PATH "tmp/perf-5000000.map"

struct jit {
    struct scratch *scratch;
    struct symbol_search search;
    struct search_report report;
    struct jit_code *code;
    struct dump_builder dump;
};

static void start(struct jit *jit, int32_t pid, const char *root)
{
    struct error err;
    jit_code_destroy(jit->code);
    search_report_deinit(&jit->report);
    assert_ok(jit->code = jit_code_create(pid, root, &jit->search, &jit->report, &err), err);
}

static void start_with_map(struct jit *jit, const char *map)
{
    scratch_write_text(jit->scratch, MAP_PATH, map);
    jit->search.symfs = jit->scratch->folder;
    start(jit, PID, NULL);
}

static void finish(struct jit *jit)
{
    jit_code_destroy(jit->code);
    search_report_deinit(&jit->report);
    text_deinit(&jit->dump.bytes);
}

static const char *name_at(const struct jit *jit, uint64_t address)
{
    const struct symbol *symbol = jit_code_find(jit->code, NULL, address);
    return symbol ? symbol->name : "";
}

static void assert_diagnostic(const struct jit *jit, enum diagnostic_kind kind, const char *part)
{
    assert_int_equal(jit->report.diagnostics.list.count, 1);
    assert_int_equal(jit->report.diagnostics.list.items[0].kind, kind);
    assert_contains(jit->report.diagnostics.list.items[0].message, part);
}

static void a_map_reads_the_same_however_it_was_saved(void **state)
{
    static const char *const forms[] = {
        "a000 1f JS:*run  a.js:1\nb000 10 b\n",
        "\xef\xbb\xbf"
        "0xA000\t0X1F   JS:*run  a.js:1 \r\n\r\n  000B000 0x10\tb",
    };
    struct jit jit = {.scratch = *state};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        start_with_map(&jit, forms[i]);
        assert_string_equal(name_at(&jit, 0xa01e), "JS:*run  a.js:1");
        assert_string_equal(name_at(&jit, 0xa01f), "");
        assert_string_equal(name_at(&jit, 0xb000), "b");
        assert_int_equal(jit.report.diagnostics.list.count, 0);
        assert_string_equal(text_string(&jit.report.source), scratch_path(*state, MAP_PATH));
    }
    finish(&jit);
}

static void the_later_line_wins_byte_by_byte(void **state)
{
    struct jit jit = {.scratch = *state};
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct random random = {seed};
        struct text map = {0};
        int last_line[256] = {0};
        for (int line = 1; line <= (int)seed; line++) {
            uint64_t first = random_below(&random, 200);
            uint64_t size = random_below(&random, line % 8 ? 6 : 56);
            text_format(&map, "%x %x %d\n", (unsigned)first, (unsigned)size, line);
            while (size--)
                last_line[first + size] = line;
        }
        start_with_map(&jit, text_string(&map));
        for (size_t address = 0; address < COUNT_OF(last_line); address++)
            assert_int_equal(strtol(name_at(&jit, address), NULL, 10), last_line[address]);
        text_deinit(&map);
    }
    finish(&jit);
}

static void unreadable_lines_are_counted(void **state)
{
    struct jit jit = {.scratch = *state};
    start_with_map(&jit, "10 10\nhello\n10000000000000000 1 big\nffffffffffffff00 200 top\n");
    assert_string_equal(name_at(&jit, UINT64_MAX - 1), "top");
    assert_string_equal(name_at(&jit, 0x10), "");
    assert_diagnostic(&jit, DIAGNOSTIC_SYMBOL_FILE, "Skipped 3 lines");
    finish(&jit);
}

static void the_users_map_comes_first_and_its_faults_are_warnings(void **state)
{
    struct perf_map_option option = {PID, scratch_write_text(*state, "mine", "10 10 mine\nx\n")};
    struct jit jit = {.scratch = *state, .search = {.perf_maps = &option, .perf_map_count = 1}};
    start_with_map(&jit, "10 10 default\n");
    assert_string_equal(name_at(&jit, 0x10), "mine");
    assert_diagnostic(&jit, DIAGNOSTIC_UNUSABLE_FILE, "Skipped 1 line");

    scratch_write_text(*state, "mine", "\n");
    start(&jit, PID, NULL);
    assert_diagnostic(&jit, DIAGNOSTIC_UNUSABLE_FILE, "is empty");

    scratch_run(*state, "truncate -s 1025M mine");
    start(&jit, PID, NULL);
    assert_diagnostic(&jit, DIAGNOSTIC_UNUSABLE_FILE, "limit of 1 GiB");
    finish(&jit);
}

static void this_machines_map_serves_only_its_own_recordings(void **state)
{
    struct jit jit = {.scratch = *state};
    const char *path = arena_format(&jit.scratch->strings, "/tmp/perf-%d.map", getpid());
    scratch_run(*state, "echo 10 10 local > %s", path);
    start(&jit, getpid(), NULL);
    assert_string_equal(name_at(&jit, 0x10), "local");

    start(&jit, getpid(), jit.scratch->folder);
    assert_string_equal(name_at(&jit, 0x10), "");

    jit.search.recorded_elsewhere = true;
    start(&jit, getpid(), NULL);
    unlink(path);
    assert_string_equal(name_at(&jit, 0x10), "");
    assert_contains(text_string(&jit.report.advice), "the recording is from another");

    scratch_write_text(*state, MAP_PATH, "10 10 guest\n");
    start(&jit, PID, jit.scratch->folder);
    assert_string_equal(name_at(&jit, 0x10), "guest");
    finish(&jit);
}

static void a_missing_map_is_explained_and_a_fifo_is_not_opened(void **state)
{
    struct jit jit = {.scratch = *state};
    jit.search.symfs = jit.scratch->folder;
    scratch_run(*state, "mkdir tmp && mkfifo " MAP_PATH);
    start(&jit, PID, NULL);
    assert_contains(text_string(&jit.report.trail), MAP_PATH ": Not a regular file");
    assert_contains(text_string(&jit.report.advice), "(/" MAP_PATH ": No such file");
    assert_contains(text_string(&jit.report.advice), "--perf-map 5000000=FILE");
    assert_int_equal(jit.report.source.length, 0);
    finish(&jit);
}

static void add_dump(struct jit *jit, uint64_t inode)
{
    struct error err;
    const char *path = scratch_write(jit->scratch, "jit-1.dump", text_string(&jit->dump.bytes),
                                     jit->dump.bytes.length);
    assert_ok(jit_code_add_dump(jit->code, path, inode, &err), err);
}

static const char *name_when(struct jit *jit, uint64_t time, uint64_t address)
{
    assert_true(jit_timeline_advance(jit_code_timeline(jit->code), time));
    return name_at(jit, address);
}

static void put_history(struct jit *jit, uint64_t flags)
{
    dump_header(&jit->dump, flags);
    dump_load(&jit->dump, 20, 0x1008, 0x10, "second");
    dump_load(&jit->dump, 10, 0x1000, 0x10, "first");
    dump_load(&jit->dump, 25, 0x100000, 300000, "larger than the window");
    dump_record(&jit->dump, 4, 26, (uint64_t[]){0, 0, 0}, 3, 0);
    dump_move(&jit->dump, 30, 0x1008, 0x2000, 0x10);
    dump_move(&jit->dump, 31, 0x7777, 0x3000, 0x10);
    dump_load(&jit->dump, 35, 0x2000, 0x10, "second");
    dump_record(&jit->dump, 3, 40, NULL, 0, 0);
}

static void a_dump_names_what_was_live_in_either_byte_order(void **state)
{
    struct jit jit = {.scratch = *state, .search.monotonic_clock = true};
    for (int order = 0; order < 2; order++) {
        jit.dump.big_endian = order;
        start_with_map(&jit, "1000 4 mapped\n");
        put_history(&jit, 0);
        add_dump(&jit, 0);
        assert_int_equal(jit_timeline_next_change(jit_code_timeline(jit.code)), 10);
        assert_string_equal(name_when(&jit, 9, 0x1000), "mapped");
        assert_string_equal(name_when(&jit, 10, 0x1000), "first");
        assert_string_equal(name_when(&jit, 19, 0x1008), "first");
        assert_string_equal(name_when(&jit, 20, 0x1008), "second");
        assert_string_equal(name_when(&jit, 29, 0x2000), "");
        assert_string_equal(name_when(&jit, 30, 0x2000), "second");
        assert_string_equal(name_when(&jit, 30, 0x1008), "");
        assert_string_equal(name_when(&jit, 50, 0x1007), "first");
        assert_string_equal(name_when(&jit, 50, 0x3000), "");
        add_dump(&jit, 0); // mapped again
        assert_int_equal(jit_timeline_next_change(jit_code_timeline(jit.code)), UINT64_MAX);
        assert_contains(text_string(&jit.report.source), "jit-1.dump");
        assert_int_equal(jit.report.diagnostics.list.count, 0);
    }
    finish(&jit);
}

static void on_another_clock_only_unshared_addresses_are_named(void **state)
{
    struct jit jit = {.scratch = *state};
    for (int cpu_timestamps = 0; cpu_timestamps < 2; cpu_timestamps++) {
        jit.search.monotonic_clock = cpu_timestamps;
        start_with_map(&jit, "1008 4 mapped\n");
        put_history(&jit, (uint64_t)cpu_timestamps);
        add_dump(&jit, 0);
        assert_string_equal(name_at(&jit, 0x1007), "first");
        assert_string_equal(name_at(&jit, 0x1008), "");
        assert_string_equal(name_at(&jit, 0x100f), "");
        assert_string_equal(name_at(&jit, 0x1010), "second");
        assert_string_equal(name_at(&jit, 0x2000), "second");
        assert_contains(text_string(&jit.report.advice), "perf record -k mono");
    }
    finish(&jit);
}

static void a_cut_dump_gives_its_whole_records(void **state)
{
    struct jit jit = {.scratch = *state};
    dump_header(&jit.dump, 0);
    dump_load(&jit.dump, 1, 0x1000, 4, "whole");
    size_t whole = jit.dump.bytes.length;
    dump_load(&jit.dump, 2, 0x2000, 4, "cut");
    while (jit.dump.bytes.length--) {
        start(&jit, PID, NULL);
        add_dump(&jit, 0);
        assert_string_equal(name_at(&jit, 0x1000), jit.dump.bytes.length >= whole ? "whole" : "");
        assert_string_equal(name_at(&jit, 0x2000), "");
        if (jit.dump.bytes.length > whole)
            assert_diagnostic(&jit, DIAGNOSTIC_SYMBOL_FILE, "ends inside a record");
        if (jit.dump.bytes.length < 40)
            assert_contains(text_string(&jit.report.advice), "Not a jitdump file");
    }
    finish(&jit);
}

static void bytes_that_a_forked_child_wrote_again_are_skipped(void **state)
{
    static const size_t repeats[] = {107, 90, 60, 30}; // from all of the file to part of a record
    struct jit jit = {.scratch = *state};
    for (size_t i = 0; i < COUNT_OF(repeats); i++) {
        dump_header(&jit.dump, 0);
        dump_load(&jit.dump, 1, 0x1000, 4, "before");
        char copy[107];
        assert_int_equal(jit.dump.bytes.length, sizeof copy);
        memcpy(copy, jit.dump.bytes.bytes, sizeof copy);
        text_append(&jit.dump.bytes, copy + sizeof copy - repeats[i], repeats[i]);
        dump_load(&jit.dump, 2, 0x2000, 4, "after");
        start(&jit, PID, NULL);
        add_dump(&jit, 0);
        assert_string_equal(name_at(&jit, 0x1000), "before");
        assert_string_equal(name_at(&jit, 0x2000), "after");
        assert_int_equal(jit.report.diagnostics.list.count, 0);
    }
    finish(&jit);
}

static void a_name_may_be_as_long_as_the_limit(void **state)
{
    struct jit jit = {.scratch = *state};
    char *name = arena_allocate(&jit.scratch->strings, JITDUMP_MAX_NAME + 1);
    memset(name, 'x', JITDUMP_MAX_NAME);
    dump_header(&jit.dump, 0);
    dump_load(&jit.dump, 1, 0x1000, 4, name + 1);
    dump_load(&jit.dump, 2, 0x2000, 4, name);
    start(&jit, PID, NULL);
    add_dump(&jit, 0);
    assert_string_equal(name_at(&jit, 0x1000), name + 1);
    assert_diagnostic(&jit, DIAGNOSTIC_SYMBOL_FILE, "more than 64 KiB");
    finish(&jit);
}

static void a_dump_from_elsewhere_needs_its_inode_or_symfs(void **state)
{
    struct jit jit = {.scratch = *state, .search.recorded_elsewhere = true};
    put_history(&jit, 0);
    start(&jit, PID, NULL);
    add_dump(&jit, 0);
    assert_string_equal(name_at(&jit, 0x1000), "");
    assert_contains(text_string(&jit.report.advice), "--symfs");

    start(&jit, PID, NULL);
    add_dump(&jit, strtoull(scratch_run(*state, "stat -c %%i jit-1.dump"), NULL, 10));
    assert_string_equal(name_at(&jit, 0x1000), "first");

    struct error err;
    start_with_map(&jit, "");
    assert_ok(jit_code_add_dump(jit.code, "/jit-1.dump", 0, &err), err);
    assert_string_equal(name_at(&jit, 0x1000), "first");
    finish(&jit);
}

static const char *line_at(struct jit *jit, uint64_t address)
{
    struct error err;
    struct jit_line line;
    const struct symbol *symbol = jit_code_find(jit->code, NULL, address);
    assert_ok(jit_code_line(jit->code, symbol, address, &line, &err), err);
    return line.file ? arena_format(&jit->scratch->strings, "%s:%u", line.file, line.line) : "";
}

static void lines_belong_to_the_next_load_at_their_address_and_move_with_it(void **state)
{
    static const struct dump_line lines[] = {{0x1008, 3, "a.c", 0}, {0x1004, 2, "\xff", 0}};
    struct jit jit = {.scratch = *state, .dump.big_endian = true};
    dump_header(&jit.dump, 0);
    dump_lines(&jit.dump, 0x1000, lines, COUNT_OF(lines));
    dump_record(&jit.dump, DUMP_DEBUG_RECORD, 0, (uint64_t[]){0x2000, 1000}, 2, 0);
    dump_load(&jit.dump, 1, 0x2000, 0x10, "damaged");
    dump_load(&jit.dump, 1, 0x1000, 0x10, "first");
    dump_move(&jit.dump, 2, 0x1000, 0x3000, 0x10);
    dump_load(&jit.dump, 3, 0x1000, 0x10, "first");
    start_with_map(&jit, "4000 10 mapped\n");
    add_dump(&jit, 0);
    assert_string_equal(line_at(&jit, 0x3003), "");
    assert_string_equal(line_at(&jit, 0x3007), "a.c:2");
    assert_string_equal(line_at(&jit, 0x300f), "a.c:3");
    assert_string_equal(line_at(&jit, 0x1008), "");
    assert_string_equal(line_at(&jit, 0x4000), "");
    assert_string_equal(line_at(&jit, 0x2000), "");
    assert_diagnostic(&jit, DIAGNOSTIC_DEBUG_INFO, "damaged");
    finish(&jit);
}

static void lines_past_the_end_show_a_shift_and_a_late_start_does_not(void **state)
{
    static const struct dump_line shifted[] = {{0x1040, 1, "a.c", 0}, {0x10b0, 2, "a.c", 0}};
    static const struct dump_line late[] = {{0x2040, 1, "a.c", 0}, {0x2080, 2, "a.c", 0}};
    struct jit jit = {.scratch = *state};
    dump_header(&jit.dump, 0);
    dump_lines(&jit.dump, 0x1000, shifted, COUNT_OF(shifted));
    dump_load(&jit.dump, 1, 0x1000, 0x80, "shifted");
    dump_lines(&jit.dump, 0x2000, late, COUNT_OF(late));
    dump_load(&jit.dump, 1, 0x2000, 0x80, "late");
    start(&jit, PID, NULL);
    add_dump(&jit, 0);
    assert_string_equal(line_at(&jit, 0x1000), "a.c:1");
    assert_string_equal(line_at(&jit, 0x1070), "a.c:2");
    assert_string_equal(line_at(&jit, 0x203f), "");
    assert_string_equal(line_at(&jit, 0x207f), "a.c:1");
    finish(&jit);
}

static void v8s_shifted_addresses_and_garbled_files_are_mended(void **state)
{
#define GARBLED "ab\0\0\0\0\0\0cdefghij"
    static const struct dump_line lines[] = {
        {0x1040, 1, GARBLED "/own.js", 23},
        {0x1041, 2, GARBLED "/foe.js", 23},
        {0x1042, 3, "node:intact", 0},
        {0x1043, 4, GARBLED "/own.js", 23},
    };
    struct jit jit = {.scratch = *state, .dump.from_v8 = true};
    dump_header(&jit.dump, 0);
    dump_lines(&jit.dump, 0x1000, lines, COUNT_OF(lines));
    dump_load(&jit.dump, 1, 0x1000, 0x10, "JS:*get f /home/my project/own.js:1:13");
    start(&jit, PID, NULL);
    add_dump(&jit, 0);
    assert_string_equal(line_at(&jit, 0x1000), "/home/my project/own.js:1");
    assert_string_equal(line_at(&jit, 0x1001), "");
    assert_string_equal(line_at(&jit, 0x1002), "node:intact:3");
    assert_string_equal(line_at(&jit, 0x1003), "/home/my project/own.js:4");
    finish(&jit);
}

static void code_is_read_from_the_same_dump_or_not_at_all(void **state)
{
    struct jit jit = {.scratch = *state};
    dump_header(&jit.dump, 0);
    dump_load(&jit.dump, 1, 0x1000, 2, "f");
    start(&jit, PID, NULL);
    add_dump(&jit, 0);
    const struct jit_function *f =
        jit_code_function(jit.code, jit_code_find(jit.code, NULL, 0x1000));
    struct text code = {0};
    struct error err;
    assert_ok(jit_function_read(f, JIT_PART_CODE, &code, &err), err);
    assert_string_equal(text_string(&code), "\x90\x90");
    scratch_run(*state, "cp jit-1.dump copy && mv copy jit-1.dump");
    assert_false(jit_function_read(f, JIT_PART_CODE, &code, &err));
    assert_contains(err.message, "jit-1.dump: it changed");
    text_deinit(&code);
    finish(&jit);
}

static void dumps_are_known_by_their_name(void **state)
{
    (void)state;
    assert_true(is_jitdump_path("/a/jit-12.dump"));
    assert_false(is_jitdump_path("/a/jit-.dump"));
    assert_false(is_jitdump_path("/a/jit-12.dump.so"));
    assert_false(is_jitdump_path("/jit-12.dump/a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_map_reads_the_same_however_it_was_saved),
        scratch_test(the_later_line_wins_byte_by_byte),
        scratch_test(unreadable_lines_are_counted),
        scratch_test(the_users_map_comes_first_and_its_faults_are_warnings),
        scratch_test(this_machines_map_serves_only_its_own_recordings),
        scratch_test(a_missing_map_is_explained_and_a_fifo_is_not_opened),
        scratch_test(a_dump_names_what_was_live_in_either_byte_order),
        scratch_test(on_another_clock_only_unshared_addresses_are_named),
        scratch_test(a_cut_dump_gives_its_whole_records),
        scratch_test(bytes_that_a_forked_child_wrote_again_are_skipped),
        scratch_test(a_name_may_be_as_long_as_the_limit),
        scratch_test(a_dump_from_elsewhere_needs_its_inode_or_symfs),
        scratch_test(lines_belong_to_the_next_load_at_their_address_and_move_with_it),
        scratch_test(lines_past_the_end_show_a_shift_and_a_late_start_does_not),
        scratch_test(v8s_shifted_addresses_and_garbled_files_are_mended),
        scratch_test(code_is_read_from_the_same_dump_or_not_at_all),
        cmocka_unit_test(dumps_are_known_by_their_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
