// What a binary's table holds: functions, labels, aliases and PLT stubs.
#include "base/file.h"
#include "support/binary_trial.h"
#include "support/random.h"

// The text starts with `first`. Returns its file offset.
static uint64_t load_assembly(struct binary_trial *trial, const char *text, const char *flags)
{
    scratch_write_text(trial->scratch, "code.s", text);
    scratch_run(trial->scratch, "gcc -shared -nostdlib -Wl,--build-id -o code code.s %s", flags);
    trial_record_id(trial, "code");
    trial_load(trial);
    return trial_offset_of(trial, "code", "first");
}

#define FUNCTION(name, size) ".type " name ",@function\n.size " name "," #size "\n" name ":\n"
#define FIRST FUNCTION("first", 16) ".fill 16\n"

static void a_sizeless_symbol_ends_at_the_next_or_with_its_section(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t at = load_assembly(trial,
                                FIRST ".type open,@function\nopen: .fill 32\n"
                                      "label: .fill 16\n"
                                      ".hidden unseen\n.globl unseen\n"
                                      ".section .other,\"ax\"\nunseen: .fill 64\n",
                                "");
    assert_string_equal(trial_name_at(trial, at + 15), "first");
    assert_string_equal(trial_name_at(trial, at + 47), "open");
    assert_string_equal(trial_name_at(trial, at + 63), "label");
    assert_string_equal(trial_name_at(trial, at + 64), "");
}

static void gaps_stay_unnamed_and_nested_symbols_resume(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t at = load_assembly(
        trial, FUNCTION("first", 32) ".fill 8\n" FUNCTION("inner", 8) ".fill 56\n", "");
    assert_string_equal(trial_name_at(trial, at + 8), "inner");
    assert_string_equal(trial_name_at(trial, at + 16), "first");
    assert_string_equal(trial_name_at(trial, at + 32), "");
    assert_contains(text_string(&trial->report.advice), "No symbol of");
}

static void a_label_does_not_split_a_function(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t at =
        load_assembly(trial, FUNCTION("first", 32) ".fill 8\nloop: .fill 24\nafter: .fill 8\n", "");
    assert_string_equal(trial_name_at(trial, at + 31), "first");
    assert_string_equal(trial_name_at(trial, at + 32), "after");
}

static void local_twins_stay_apart(void **state)
{
    struct binary_trial *trial = *state;
    scratch_write_text(trial->scratch, "other.s", FUNCTION("twin", 16) ".fill 16\n");
    uint64_t at = load_assembly(trial, FIRST FUNCTION("twin", 16) ".fill 16\n", "other.s");
    for (uint64_t start = at + 16; start <= at + 32; start += 16) {
        assert_string_equal(trial_name_at(trial, start + 1), "twin");
        assert_int_equal(symbol_table_find(&trial->binary.table, start + 1)->start, start);
    }
}

static void aliases_are_chosen_as_perf_does(void **state)
{
    static const char *const cases[][2] = {
        {".weak weak_one\n" FUNCTION("weak_one", 8) FUNCTION("__local", 8), "__local"},
        {".globl __g\n" FUNCTION("local_one", 8) FUNCTION("__g", 8), "__g"},
        {FUNCTION("__two_scores", 8) FUNCTION("_one", 8), "_one"},
        {FUNCTION("brief", 8) FUNCTION("lengthy", 8), "lengthy"},
        {FUNCTION("SyS_read", 8) FUNCTION("sys_read", 8), "sys_read"},
        {FUNCTION("early", 8) FUNCTION("later", 8), "early"},
        {"sizeless_label:\n" FUNCTION("sized", 8), "sized"},
        {".globl code_begin\ncode_begin:\n" FUNCTION("own", 8), "own"},
        {".globl code_begin, own\n" FUNCTION("own", 8) "code_begin:\n", "own"},
        {".globl begin\n.type begin,@function\nbegin:\n.weak w\n" FUNCTION("w", 8), "w"},
        {FUNCTION("_Z1fiiiiiiiiiiii", 8) FUNCTION("_ZN2ns1gEv", 8), "_ZN2ns1gEv"},
        {FUNCTION("abc", 8) FUNCTION("_ZN2ns1gEv", 8), "_ZN2ns1gEv"},
        {FUNCTION("_ZN1AC2Ev", 8) FUNCTION("_ZN1AC1Ev", 8), "_ZN1AC2Ev"},
    };
    struct binary_trial *trial = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_format(&trial->scratch->strings, FIRST "%s.fill 8\n", cases[i][0]);
        assert_string_equal(trial_name_at(trial, load_assembly(trial, text, "") + 16), cases[i][1]);
    }
}

static void a_versioned_name_keeps_its_version(void **state)
{
    struct binary_trial *trial = *state;
    scratch_write_text(trial->scratch, "versions", "V1 { global: api; local: *; };\n");
    uint64_t at = load_assembly(
        trial, FIRST ".globl impl\n.symver impl,api@@V1\n" FUNCTION("impl", 8) ".fill 8\n",
        "-Wl,--version-script=versions");
    assert_string_equal(trial_name_at(trial, at + 16), "api@@V1");
}

static void every_stub_of_gnu_ld_is_named(void **state)
{
    trial_check_stubs(*state, "gcc");
    trial_check_stubs(*state, "gcc -fno-PIE -no-pie");
    trial_check_stubs(*state, "gcc -fPIC -shared -Wl,-z,now");
    trial_check_stubs(*state, "gcc -fcf-protection -Wl,-z,ibtplt");
}

static void a_static_program_has_stubs_for_its_ifuncs(void **state)
{
    struct binary_trial *trial = *state;
    scratch_run(trial->scratch, "gcc -static -O1 -o stubs \"$PROJECT/fixtures/programs/stubs.c\"");
    trial_record_id(trial, "stubs");
    trial_load(trial);
    uint64_t stub = trial_target_of(trial, "stubs", "call_chosen");
    assert_string_equal(trial_name_at(trial, stub), "chosen@plt");
    assert_int_equal(symbol_table_find(&trial->binary.table, stub)->end, stub + 8);
}

static void a_damaged_file_gives_an_ordered_table_or_none(void **state)
{
    struct binary_trial *trial = *state;
    scratch_run(trial->scratch, "gcc -Wl,-z,noseparate-code,-z,norelro -o whole "
                                "\"$PROJECT/fixtures/programs/stubs.c\"");
    trial->request.path = scratch_path(trial->scratch, "damaged");
    trial->search.recorded_here = true;
    struct random random = {1};
    size_t symbols = 0;
    for (int round = 0; round < 1000; round++) {
        struct text file = {0};
        assert_int_equal(
            file_load(scratch_path(trial->scratch, "whole"), PATH_FROM_USER, SIZE_MAX, &file), 0);
        for (int i = 0; i < 60; i++)
            file.bytes[random_below(&random, file.length)] = (char)random_next(&random);
        scratch_write(trial->scratch, "damaged", file.bytes, file.length);
        text_deinit(&file);
        trial_load(trial);
        vector_each (symbol, &trial->binary.table.symbols) {
            assert_true(symbol == trial->binary.table.symbols.items ||
                        symbol[-1].start < symbol->start);
            symbols += *trial_name_at(trial, symbol->start) != 0;
        }
    }
    assert_true(symbols > 1000);
}

// More than a process can have mappings or descriptors.
static void very_many_small_files_stay_loaded(void **state)
{
    enum {
        COPIES = 70000
    };
    struct binary_trial *trial = *state;
    uint64_t at = load_assembly(trial, FIRST, "-Wl,-z,noseparate-code,-z,norelro");
    struct binary *binaries = calloc(COPIES, sizeof *binaries);
    assert_non_null(binaries);
    for (size_t i = 0; i < COPIES; i++) {
        struct search_report report = {0};
        struct error err;
        assert_ok(binary_load(&binaries[i], &trial->request, &trial->search, &report, &err), err);
        assert_non_null(symbol_table_find(&binaries[i].table, at));
        search_report_deinit(&report);
    }
    for (size_t i = 0; i < COPIES; i++)
        binary_deinit(&binaries[i]);
    free(binaries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        binary_test(a_sizeless_symbol_ends_at_the_next_or_with_its_section),
        binary_test(gaps_stay_unnamed_and_nested_symbols_resume),
        binary_test(a_label_does_not_split_a_function),
        binary_test(local_twins_stay_apart),
        binary_test(aliases_are_chosen_as_perf_does),
        binary_test(a_versioned_name_keeps_its_version),
        binary_test(every_stub_of_gnu_ld_is_named),
        binary_test(a_static_program_has_stubs_for_its_ifuncs),
        binary_test(a_damaged_file_gives_an_ordered_table_or_none),
        binary_test(very_many_small_files_stay_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
