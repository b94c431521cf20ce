// A module's debug information must be relocated, in another way on each architecture.
#include "support/scratch.h"
#include "symbols/dwarf/source_map.h"
#include "symbols/find/binary_load.h"

// Two functions that both start at 0, each in its own section.
static const char source[] =
    "int usual(int a) { return a + 1; }\n"
    "\n"
    "__attribute__((section(\".text.unlikely\"))) int rare(int a) { return a * 3; }\n";

static void assert_lines(struct scratch *scratch)
{
    struct symbol_search search = {
        .symfs = scratch->folder, .system_root = "", .want_debug_info = true};
    struct binary binary;
    struct search_report report = {0};
    struct error err;
    assert_ok(
        binary_load(&binary, &(struct binary_request){.path = "/m.ko"}, &search, &report, &err),
        err);
    assert_int_equal(binary.table.symbols.count, 2);
    vector_each (symbol, &binary.table.symbols) {
        struct source_frames frames;
        assert_ok(source_map_find(&binary, &search, "m", &report.diagnostics, symbol->start,
                                  &frames, &err),
                  err);
        assert_int_equal(frames.count, 1);
        assert_contains(frames.items[0].file, "/m.c");
        assert_int_equal(frames.items[0].line, strcmp(symbol->name, "usual") == 0 ? 1 : 3);
        assert_int_equal(frames.items[0].declared_line, frames.items[0].line);
    }
    assert_int_equal(report.diagnostics.list.count, 0);
    binary_deinit(&binary);
    search_report_deinit(&report);
}

static void lines_are_found_on_each_architecture(void **state)
{
    struct scratch *scratch = *state;
    static const char *const compilers[] = {
        "gcc",
        "gcc -gz -gdwarf-4",
        "arm-linux-gnueabihf-gcc",
        "aarch64-linux-gnu-gcc",
        "clang --target=i686-linux-gnu",
        "clang --target=s390x-linux-gnu",
        "clang --target=powerpc64le-linux-gnu",
    };
    scratch_write_text(scratch, "m.c", source);
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        scratch_run(scratch, "%s -g -O2 -c m.c -o m.ko", compilers[i]);
        assert_lines(scratch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(lines_are_found_on_each_architecture)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
