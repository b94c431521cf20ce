#include "support/inlined_program.h"

#define BUILD "gcc -O2 -g -DLABELS "

static void gcc_forms_give_the_known_lines(void **state)
{
    static const char *const compilers[] = {
        "gcc -gdwarf-5",
        "gcc -gdwarf-4 -no-pie",
        "gcc -gdwarf-3",
        "gcc -gdwarf64 -gno-as-loc-support -gno-variable-location-views",
        "gcc -flto",
        "gcc -flto -gdwarf-4",
        "gcc -gsplit-dwarf",
        "gcc -gsplit-dwarf -gdwarf-4",
        "gcc -gsplit-dwarf -gz=zlib-gnu",
        "g++ -x c++ -gsplit-dwarf -fdebug-types-section",
        "gcc -gz=zlib",
        "gcc -gz=zlib-gnu",
        "gcc -Wl,--compress-debug-sections=zstd",
        "g++ -x c++ -fdebug-types-section",
    };
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        assert_inlined_form(*state, compilers[i]);
    assert_contains(scratch_run(*state, "nm inlined"), ".cold");
}

static void discarded_code_does_not_cover_real_code(void **state)
{
    assert_inlined_form(*state, "gcc -DUNUSED_CODE -ffunction-sections -Wl,--gc-sections");
    assert_lacks(scratch_run(*state, "nm inlined"), "unused");
}

static void assert_no_frames(struct scratch *scratch, const char *program, const char *cause)
{
    struct source_answer answer = inlined_look_up(scratch, program, "hot", NULL);
    assert_string_equal(answer.frames, "");
    assert_contains(answer.message, cause);
}

static void absent_debug_information_is_reported(void **state)
{
    inlined_build(*state, "gcc -O2 -DLABELS");
    assert_no_frames(*state, "inlined", "Build it with -g");
}

// Overwrites 16 bytes, `offset` bytes into a section of ./inlined.
static void damage(struct scratch *scratch, const char *section, int offset)
{
    scratch_run(scratch,
                "at=$(objdump -h inlined | awk '$2 == \"%s\" { print $6 }') && "
                "head -c 16 /dev/zero | tr '\\0' '\\356' | "
                "dd of=inlined bs=1 seek=$((0x$at + %d)) conv=notrunc",
                section, offset);
}

static void damaged_sections_are_reported(void **state)
{
    inlined_build(*state, BUILD "-gz=zlib");
    damage(*state, ".debug_info", 24);
    assert_no_frames(*state, "inlined", "sections are damaged");

    inlined_build(*state, BUILD "-Wl,--compress-debug-sections=zstd");
    damage(*state, ".debug_info", 24);
    assert_no_frames(*state, "inlined", "sections are damaged");

    inlined_build(*state, BUILD);
    damage(*state, ".debug_line", 0);
    struct source_answer answer = inlined_look_up(*state, "inlined", "hot", NULL);
    assert_contains(answer.frames, "> inner <>:");
    assert_contains(answer.message, "Part of the debug information");
    damage(*state, ".debug_info", 0);
    assert_no_frames(*state, "inlined", "Part of the debug information");
}

static void assert_lines_only(struct scratch *scratch)
{
    struct source_answer answer = inlined_look_up(scratch, "inlined", "hot", NULL);
    assert_string_equal(answer.frames, inlined_places(scratch, "* <>:0 at @hot"));
    assert_contains(answer.message, scratch_path(scratch, "inlined.dwo"));
}

static void a_dwo_file_may_be_beside_the_binary_or_missing_or_a_fifo(void **state)
{
    inlined_build(*state, BUILD "-gsplit-dwarf");
    scratch_run(*state, "mkdir moved && cp inlined moved && mv inlined.dwo moved");
    assert_inlined_frames(*state, "moved/inlined", NULL);
    assert_lines_only(*state);
    scratch_run(*state, "mkfifo inlined.dwo");
    assert_lines_only(*state);
    scratch_run(*state,
                "rm inlined.dwo && " BUILD "-gsplit-dwarf -O1 -DUNUSED_CODE -c src/inlined.c");
    assert_lines_only(*state);
}

static void a_package_is_beside_the_binary_or_in_a_debug_folder(void **state)
{
    inlined_build(*state, BUILD "-gsplit-dwarf -gdwarf-4");
    scratch_run(*state, "dwp -e inlined && rm inlined.dwo");
    assert_inlined_frames(*state, "inlined", NULL);

    const char *folder = scratch_path(*state, "debug");
    const struct symbol_search search = {
        .system_root = "", .debug_dirs = &folder, .debug_dir_count = 1};
    scratch_run(*state, "mkdir debug && mv inlined.dwp debug && mkfifo inlined.dwp");
    assert_lines_only(*state);
    assert_inlined_frames(*state, "inlined", &search);

    scratch_run(*state, "rm inlined.dwp && " BUILD "-gsplit-dwarf -gdwarf-4 -DUNUSED_CODE -c "
                        "src/inlined.c && dwp -o inlined.dwp inlined.dwo && rm inlined.dwo");
    assert_lines_only(*state);
    assert_inlined_frames(*state, "inlined", &search);
}

static void a_unit_without_ranges_and_in_zigs_manner_has_its_lines(void **state)
{
    scratch_run(*state, "gcc -z noexecstack \"$PROJECT\"/fixtures/programs/bare_unit.s -o bare");
    struct source_answer answer = inlined_look_up(*state, "bare", "hot", NULL);
    assert_string_equal(answer.message, "");
    assert_string_equal(answer.frames, "* </src/own.zig>:5 at </src/own.zig>:9 > "
                                       "stir </src/lib.zig>:2 at </src/lib.zig>:3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(gcc_forms_give_the_known_lines),
        scratch_test(discarded_code_does_not_cover_real_code),
        scratch_test(absent_debug_information_is_reported),
        scratch_test(damaged_sections_are_reported),
        scratch_test(a_dwo_file_may_be_beside_the_binary_or_missing_or_a_fifo),
        scratch_test(a_package_is_beside_the_binary_or_in_a_debug_folder),
        scratch_test(a_unit_without_ranges_and_in_zigs_manner_has_its_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
