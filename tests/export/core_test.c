// The export core, with a sink that keeps the rows as text. Function N is the JIT symbol "fN".
#include "export/exporter.h"
#include "support/recording_builder.h"
#include "support/scratch.h"

#include <inttypes.h>

#define F(n) (0x10000 + 0x100 * (n))
#define USER_CHAIN(...) WORDS(PERF_CONTEXT_USER, __VA_ARGS__)
#define KERNEL_TEXT 0xffffffff81000000

enum {
    PID = 7,
};

struct text_sink {
    struct row_sink sink;
    struct scratch *scratch;
    const char *rows[TABLE_COUNT];
    int64_t last_id[TABLE_COUNT];
};

// What a row refers to must have been written before it, and ids are dense.
static void check_order(struct text_sink *self, enum table table, const struct cell *cells)
{
    if (table == TABLE_SYMBOLS)
        assert_in_range(cells[1].integer, 0, self->last_id[TABLE_DSOS]);
    if (table == TABLE_CALL_PATHS) {
        assert_in_range(cells[1].integer, 0, self->last_id[TABLE_CALL_PATHS]);
        assert_in_range(cells[2].integer, 0, self->last_id[TABLE_SYMBOLS]);
    }
    if (table != TABLE_CALLS && table != TABLE_SYMBOL_INFO)
        assert_int_equal(cells[0].integer, ++self->last_id[table]);
}

static bool keep_row(struct row_sink *sink, enum table table, const struct cell *cells,
                     size_t count, struct error *err)
{
    (void)err;
    struct text_sink *self = (struct text_sink *)sink;
    check_order(self, table, cells);
    struct text rows = {0};
    text_append_string(&rows, self->rows[table]);
    for (size_t i = 0; i < count; i++) {
        if (cells[i].type == CELL_INTEGER)
            text_format(&rows, "%" PRId64, cells[i].integer);
        text_append(&rows, cells[i].bytes, cells[i].length);
        text_append_string(&rows, i + 1 < count ? "|" : "\n");
    }
    self->rows[table] = arena_copy_string(&self->scratch->strings, text_string(&rows));
    text_deinit(&rows);
    return true;
}

static bool keep_integer_rows(struct row_sink *sink, enum table table, const int64_t *values,
                              size_t columns, size_t rows, struct error *err)
{
    for (size_t row = 0; row < rows; row++) {
        struct cell cells[32] = {0};
        for (size_t i = 0; i < columns; i++)
            cells[i] = (struct cell){.type = CELL_INTEGER, .integer = values[row * columns + i]};
        keep_row(sink, table, cells, columns, err);
    }
    return true;
}

static bool end_table(struct row_sink *sink, enum table table, struct error *err)
{
    (void)sink, (void)table, (void)err;
    return true;
}

static struct builder *start_process(struct builder *b)
{
    add_comm(b, .pid = PID, .name = "app", .exec = true);
    add_mmap(b, .pid = PID, .start = F(0), .size = F(10) - F(0), .path = "//anon");
    add_mmap(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = -1, .start = KERNEL_TEXT, .size = 0x1000,
             .offset = KERNEL_TEXT, .path = "[kernel.kallsyms]_text", .old_form = true);
    return b;
}

static struct builder *new_builder(void)
{
    return builder_create(&(struct recording_spec){.arch = "x86_64"});
}

// Destroys the builder.
static struct text_sink export(struct scratch *scratch, struct builder *b,
                               struct export_settings settings)
{
    struct text_sink result = {{keep_row, keep_integer_rows, end_table}, .scratch = scratch};
    for (size_t i = 0; i < TABLE_COUNT; i++)
        result.rows[i] = "";
    struct perf_map_option map = {
        PID, scratch_write_text(scratch, "map", "10100 100 f1\n10200 100 f2\n10300 100 f3\n")};
    struct symbol_search search = {
        .system_root = scratch->folder,
        .perf_maps = &map,
        .perf_map_count = 1,
        .kallsyms = scratch_write_text(scratch, "kallsyms",
                                       "ffffffff81000000 T _text\nffffffff81000100 T syscall\n"
                                       "ffffffff81001000 T _etext\n"),
    };
    struct error err;
    struct reader_options input = {
        .path = builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE)};
    builder_destroy(b);
    struct export_job job = {.reader = reader_open(&input, &err),
                             .sink = &result.sink,
                             .settings = &settings,
                             .search = &search};
    struct export_outcome outcome = {0};
    assert_ok(job.reader && export_recording(&job, &outcome, &err), err);
    diagnostics_deinit(&outcome.diagnostics);
    reader_destroy(job.reader);
    return result;
}

// One column of a table, its values joined by spaces.
static const char *column(struct text_sink *result, enum table table, int number)
{
    const char *values = "";
    for (const char *row = result->rows[table]; *row; row = strchr(row, '\n') + 1) {
        const char *cell = row;
        for (int i = 0; i < number; i++)
            cell = strchr(cell, '|') + 1;
        values = arena_format(&result->scratch->strings, "%s%s%.*s", values, *values ? " " : "",
                              (int)strcspn(cell, "|\n"), cell);
    }
    return values;
}

#define RETURN_TO(n) (F(n) + 5)
#define SYMBOL_NAMES(result) column(&(result), TABLE_SYMBOLS, 5)
#define SAMPLE_PATHS(result) column(&(result), TABLE_SAMPLES, 21)

static void stacks_share_nodes_whatever_the_call_site(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(b, .pid = PID, .time = 1, .ip = F(3),
               .chain = USER_CHAIN(F(3), RETURN_TO(2), RETURN_TO(1)));
    add_sample(b, .pid = PID, .time = 2, .ip = F(3) + 8,
               .chain = USER_CHAIN(F(3) + 8, F(2) + 4, RETURN_TO(1)));
    add_sample(b, .pid = PID, .time = 3, .ip = F(3), .chain = USER_CHAIN(F(3), RETURN_TO(1)));
    add_sample(b, .pid = PID, .time = 4, .ip = F(3),
               .chain = USER_CHAIN(F(3), RETURN_TO(2), RETURN_TO(1)));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(SYMBOL_NAMES(result), "f3 f1 f2"); // the ip's, then in caller order
    assert_string_equal(result.rows[TABLE_CALL_PATHS],
                        "1|0|0|0\n2|1|2|0\n3|2|3|0\n4|3|1|0\n5|2|1|0\n");
    assert_string_equal(SAMPLE_PATHS(result), "4 4 5 4");
    assert_string_equal(column(&result, TABLE_SAMPLES, 7), "0 8 0 0");
    assert_string_equal(column(&result, TABLE_CALL_PATH_INFO, 1), "0 1 2 3 2");
    assert_string_equal(column(&result, TABLE_CALL_PATH_INFO, 5), "1 2 3 4 5");
    assert_string_equal(column(&result, TABLE_CALL_PATH_INFO, 6), "5 5 4 4 5");
}

static void a_sample_without_a_chain_has_no_path_but_counts_for_its_function(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(b, .pid = PID, .time = 1, .period = 5, .ip = F(1));
    add_sample(b, .pid = PID, .time = 2, .period = 6, .ip = F(1),
               .chain = WORDS(PERF_CONTEXT_USER));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(SAMPLE_PATHS(result), "0 0");
    assert_string_equal(result.rows[TABLE_CALL_PATHS], "1|0|0|0\n");
    assert_string_equal(result.rows[TABLE_FUNCTION_TOTALS], "1|1|1|2|11|2|11|2|11\n");
}

static void unnamed_and_unmapped_addresses_keep_their_place(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(b, .pid = PID, .time = 1, .ip = F(8), .chain = USER_CHAIN(F(8), 99, F(8)));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(result.rows[TABLE_SYMBOLS], "1|1|67584|67584|0|unknown\n");
    assert_string_equal(result.rows[TABLE_CALL_PATHS], "1|0|0|0\n2|1|1|0\n3|2|0|99\n4|3|1|0\n");
    assert_contains(result.rows[TABLE_DIAGNOSTICS], "|unnamed|/tmp/perf-7.map|2|");
    assert_contains(result.rows[TABLE_DIAGNOSTICS], "|unnamed|[unmapped]|1|");
}

static void nodes_know_whether_they_are_in_the_kernel(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = PID, .time = 1, .ip = KERNEL_TEXT + 0x110,
               .chain = WORDS(PERF_CONTEXT_KERNEL, KERNEL_TEXT + 0x110, PERF_CONTEXT_USER, F(1)));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(SYMBOL_NAMES(result), "syscall f1");
    assert_string_equal(column(&result, TABLE_CALL_PATH_INFO, 2), "0 0 1");
}

static void a_chain_means_something_else_once_the_maps_change(void **state)
{
    struct builder *b = start_process(new_builder());
    add_fork(b, .pid = 8, .parent_pid = PID, .time = 1);
    add_sample(b, .pid = PID, .time = 2, .ip = F(2), .chain = USER_CHAIN(F(2), F(1)));
    add_mmap(b, .pid = PID, .time = 3, .start = F(1), .size = 0x100, .offset = 64, .path = "/lib");
    add_sample(b, .pid = PID, .time = 4, .ip = F(2), .chain = USER_CHAIN(F(2), F(1)));
    add_sample(b, .pid = 8, .time = 5, .ip = F(2), .chain = USER_CHAIN(F(2), F(1)));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(SAMPLE_PATHS(result), "3 5 3");
    assert_contains(result.rows[TABLE_SYMBOLS], "3|2|64|64|0|unknown\n");
}

static void max_stack_keeps_the_leaf_end_and_marks_the_cut(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(b, .pid = PID, .time = 1, .ip = F(3),
               .chain = USER_CHAIN(F(3), RETURN_TO(2), RETURN_TO(1)));
    add_sample(b, .pid = PID, .time = 2, .ip = F(3),
               .chain = USER_CHAIN(F(3), RETURN_TO(2), RETURN_TO(1)));
    add_sample(b, .pid = PID, .time = 3, .ip = F(3), .chain = USER_CHAIN(F(3), RETURN_TO(2)));
    struct text_sink result = export(*state, b, (struct export_settings){.max_stack = 2});
    assert_string_equal(SYMBOL_NAMES(result), "f3 f2 [truncated]");
    assert_string_equal(result.rows[TABLE_CALL_PATHS],
                        "1|0|0|0\n2|1|3|0\n3|2|2|0\n4|3|1|0\n5|1|2|0\n6|5|1|0\n");
    assert_contains(result.rows[TABLE_DIAGNOSTICS], "|truncated_stack|--max-stack|2|");
}

static void add_recursion(struct builder *b, uint64_t time, size_t depth)
{
    uint64_t chain[400] = {PERF_CONTEXT_USER};
    for (size_t i = 1; i <= depth; i++)
        chain[i] = F(1);
    add_sample(b, .pid = PID, .time = time, .ip = F(1), .chain = {chain, depth + 1});
}

static void a_full_chain_is_cut_whatever_came_before(void **state)
{
    struct builder *b = start_process(new_builder());
    const size_t depths[] = {126, 127, 300, 127};
    for (size_t i = 0; i < COUNT_OF(depths); i++)
        add_recursion(b, i + 1, depths[i]);
    struct text_sink result = export(*state, b, (struct export_settings){0});
    // Nodes 2 to 127 are whole, and 128 is [truncated].
    assert_string_equal(SAMPLE_PATHS(result), "127 255 429 255");
    assert_contains(result.rows[TABLE_DIAGNOSTICS], "|kernel.perf_event_max_stack|2|");
}

static void a_full_chain_that_ends_in_no_code_blames_the_frame_pointers(void **state)
{
    struct builder *b = new_builder();
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE, .max_stack = 3);
    add_sample(start_process(b), .pid = PID, .time = 1, .ip = F(1),
               .chain = USER_CHAIN(F(1), 5, 5));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(SYMBOL_NAMES(result), "f1 [truncated]");
    assert_contains(result.rows[TABLE_DIAGNOSTICS], "|truncated_stack|frame pointers|1|");
}

static void with_lines_a_sample_without_a_chain_gets_a_node_of_its_own(void **state)
{
    struct builder *b = start_process(new_builder());
    for (uint64_t ip = 4096; ip <= 4097; ip++)
        add_sample(b, .pid = PID, .time = ip, .ip = ip,
                   .chain = WORDS(PERF_CONTEXT_KERNEL, PERF_CONTEXT_USER));
    struct text_sink result = export(*state, b, (struct export_settings){.lines = true});
    assert_string_equal(result.rows[TABLE_CALL_PATHS], "1|0|0|0\n2|1|0|4096\n3|1|0|4097\n");
}

static void an_event_may_state_its_own_limit(void **state)
{
    struct builder *b = new_builder();
    add_event(b, .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE, .max_stack = 3);
    add_recursion(start_process(b), 1, 3);
    add_recursion(b, 2, 2);
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(SYMBOL_NAMES(result), "f1 [truncated]");
    assert_string_equal(SAMPLE_PATHS(result), "5 7");
}

static void recursion_counts_once_a_sample(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(b, .pid = PID, .time = 1, .period = 10, .ip = F(2),
               .chain = USER_CHAIN(F(2), RETURN_TO(1), RETURN_TO(2), RETURN_TO(1)));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(column(&result, TABLE_CALL_PATH_INFO, 3), "0 0 0 1 1");
    assert_string_equal(result.rows[TABLE_FUNCTION_TOTALS],
                        "1|1|1|1|10|1|10|0|0\n2|1|2|0|0|1|10|0|0\n");
    assert_string_equal(result.rows[TABLE_EDGE_TOTALS], "1|1|2|1|1|10\n2|1|1|2|1|10\n");
}

static void events_are_summed_apart_and_an_empty_one_comes_last(void **state)
{
    struct builder *b = new_builder();
    add_event(b, .name = "silent");
    add_event(b, .name = "first");
    add_event(b, .name = "second");
    start_process(b);
    add_sample(b, .event = 1, .pid = PID, .time = 1, .period = 3, .ip = F(1),
               .chain = USER_CHAIN(F(1)));
    add_sample(b, .event = 2, .pid = PID, .time = 2, .period = 4, .ip = F(1),
               .chain = USER_CHAIN(F(1)));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(column(&result, TABLE_SELECTED_EVENTS, 1), "first second silent");
    assert_string_equal(column(&result, TABLE_EVENT_INFO, 6), "3 4 0");
    assert_string_equal(result.rows[TABLE_CALL_PATH_TOTALS],
                        "1|1|1|0|0|1|3\n2|1|2|1|3|1|3\n3|2|1|0|0|1|4\n4|2|2|1|4|1|4\n");
}

static void lbr_takes_kernel_frames_from_the_chain_and_user_frames_from_branches(void **state)
{
    struct builder *b = new_builder();
    add_event(b, .name = "cycles", .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_BRANCH_STACK,
              .branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK);
    add_sample(start_process(b), .mode = PERF_RECORD_MISC_KERNEL, .pid = PID, .time = 1,
               .ip = KERNEL_TEXT + 0x110,
               .chain =
                   WORDS(PERF_CONTEXT_KERNEL, KERNEL_TEXT + 0x110, PERF_CONTEXT_USER, F(3) + 9, 99),
               .branches = WORDS(F(2) + 5, F(3), 0x71, F(1) + 5, F(2), 0));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(SYMBOL_NAMES(result), "syscall f1 f2 f3");
    assert_string_equal(result.rows[TABLE_CALL_PATHS],
                        "1|0|0|0\n2|1|2|0\n3|2|3|0\n4|3|4|0\n5|4|1|0\n");
    assert_string_equal(result.rows[TABLE_BRANCH_ENTRIES],
                        "1|1|0|66053|66304|3|4|113|1|7|5|0\n2|1|1|65797|66048|2|3|0|0|0|5|0\n");
}

static void a_chain_with_guest_markers_is_kept_and_not_named_from_the_host(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(
        b, .mode = PERF_RECORD_MISC_GUEST_KERNEL, .pid = PID, .time = 1, .ip = KERNEL_TEXT + 0x110,
        .chain = WORDS(PERF_CONTEXT_GUEST_KERNEL, KERNEL_TEXT + 0x110, PERF_CONTEXT_USER, F(1)));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(column(&result, TABLE_MACHINES, 1), "0 -1");
    assert_string_equal(column(&result, TABLE_CALL_PATH_INFO, 2), "0 0 1");
    assert_contains(SYMBOL_NAMES(result), "f1");
    assert_lacks(SYMBOL_NAMES(result), "syscall");
}

static void consecutive_samples_that_share_a_frame_make_one_call(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(b, .pid = PID, .time = 100, .period = 10, .ip = F(2),
               .chain = USER_CHAIN(F(2), F(1)));
    add_sample(b, .pid = PID, .tid = 9, .time = 105, .period = 10, .ip = F(1),
               .chain = USER_CHAIN(F(1)));
    add_sample(b, .pid = PID, .time = 110, .period = 10, .ip = F(2),
               .chain = USER_CHAIN(F(2), F(1)));
    add_sample(b, .pid = PID, .time = 500, .period = 10, .ip = F(3),
               .chain = USER_CHAIN(F(3), F(1)));
    struct text_sink result = export(*state, b, (struct export_settings){.calls = true});
    // f2 ends one period after its last sample, though the thread then slept.
    assert_string_equal(result.rows[TABLE_CALLS], "2|1|1|3|100|120|0|1|3|2|1|1|0|0\n"
                                                  "4|1|1|4|500|510|0|4|4|2|2|1|0|0\n"
                                                  "1|1|1|2|100|510|0|1|4|1|3|0|0|0\n"
                                                  "3|2|1|2|105|115|0|2|2|1|3|0|0|0\n");
}

static void switches_name_both_sides_and_leave_out_the_idle_ones(void **state)
{
    struct builder *b = start_process(new_builder());
    add_switch(b, .pid = PID, .time = 1, .cpu = 2, .out = true, .preempted = true,
               .cpu_wide = true);
    add_switch(b, .pid = 0, .time = 2, .cpu_wide = true, .other_pid = 55, .other_tid = 55);
    add_switch(b, .pid = PID, .time = 3, .cpu = 1);
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(result.rows[TABLE_CONTEXT_SWITCHES],
                        "1|1|1|2|1|1|2|2|3\n2|1|3|1|0|0|1|1|0\n");
}

static void what_a_name_cannot_tell_is_stored(void **state)
{
    struct builder *b = start_process(new_builder());
    add_mmap(b, .pid = PID, .start = F(10), .size = 0x100, .path = "/jit/jitted-7-1.so");
    add_mmap(b, .pid = PID, .start = F(11), .size = 0x100, .path = "/lib/libc.so");
    add_sample(b, .mode = PERF_RECORD_MISC_KERNEL, .pid = PID, .time = 1, .ip = KERNEL_TEXT + 0x110,
               .chain = WORDS(PERF_CONTEXT_KERNEL, KERNEL_TEXT + 0x110, PERF_CONTEXT_USER, F(11),
                              F(10) + 1, F(1) + 1, F(2) + 1));
    struct text_sink result = export(*state, b, (struct export_settings){.max_stack = 4});
    assert_string_equal(SYMBOL_NAMES(result), "syscall f1 unknown unknown [truncated]");
    assert_string_equal(column(&result, TABLE_SYMBOL_KINDS, 1),
                        "function function unnamed unnamed truncated");
    assert_string_equal(column(&result, TABLE_DSO_INFO, 4),
                        "[kernel.kallsyms] [JIT] [JIT] libc.so");
    assert_string_equal(column(&result, TABLE_DSO_INFO, 5), "kernel jit jit user");
    assert_string_equal(result.rows[TABLE_MACHINE_INFO], "1|1\n");
    assert_contains(result.rows[TABLE_RECORDINGS], "|0|0|0|0|4|");

    result = export(*state, start_process(new_builder()),
                    (struct export_settings){.lines = true, .calls = true});
    assert_contains(result.rows[TABLE_RECORDINGS], "|1|0|1|0||");
}

// The value is that of the documented algorithm, worked out with another xxHash binding.
static void the_path_hash_never_changes(void **state)
{
    struct builder *b = start_process(new_builder());
    add_sample(b, .pid = PID, .time = 1, .ip = F(2), .chain = USER_CHAIN(F(2), F(1)));
    struct text_sink result = export(*state, b, (struct export_settings){0});
    assert_string_equal(column(&result, TABLE_CALL_PATH_INFO, 4),
                        "0 -2296130859464148578 6871539872328663748");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(stacks_share_nodes_whatever_the_call_site),
        scratch_test(a_sample_without_a_chain_has_no_path_but_counts_for_its_function),
        scratch_test(unnamed_and_unmapped_addresses_keep_their_place),
        scratch_test(nodes_know_whether_they_are_in_the_kernel),
        scratch_test(a_chain_means_something_else_once_the_maps_change),
        scratch_test(max_stack_keeps_the_leaf_end_and_marks_the_cut),
        scratch_test(a_full_chain_is_cut_whatever_came_before),
        scratch_test(a_full_chain_that_ends_in_no_code_blames_the_frame_pointers),
        scratch_test(with_lines_a_sample_without_a_chain_gets_a_node_of_its_own),
        scratch_test(an_event_may_state_its_own_limit),
        scratch_test(recursion_counts_once_a_sample),
        scratch_test(events_are_summed_apart_and_an_empty_one_comes_last),
        scratch_test(lbr_takes_kernel_frames_from_the_chain_and_user_frames_from_branches),
        scratch_test(a_chain_with_guest_markers_is_kept_and_not_named_from_the_host),
        scratch_test(consecutive_samples_that_share_a_frame_make_one_call),
        scratch_test(switches_name_both_sides_and_leave_out_the_idle_ones),
        scratch_test(what_a_name_cannot_tell_is_stored),
        scratch_test(the_path_hash_never_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
