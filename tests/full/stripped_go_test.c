// The names of a stripped Go program, against the symbols that it had.
#include "support/scratch.h"
#include "symbols/elf_symbols.h"
#include "symbols/go_functions.h"
#include "symbols/settle.h"

static void assert_same_functions(struct scratch *scratch, const char *build)
{
    scratch_run(scratch, "%s -o whole main.go && llvm-strip whole -o stripped", build);
    struct elf_file *whole, *stripped;
    struct symbol_table expected = {0}, found = {0};
    assert_int_equal(elf_file_open(scratch_path(scratch, "whole"), &whole), 0);
    assert_int_equal(elf_file_open(scratch_path(scratch, "stripped"), &stripped), 0);
    assert_true(elf_symbols_append(&expected, whole, SHT_SYMTAB, whole));
    assert_true(symbol_table_settle(&expected));
    assert_true(go_functions_append(&found, stripped));

    // The two spell the names of the compiler's own functions differently.
    size_t compared = 0;
    vector_each (function, &found.symbols) {
        if (!has_prefix(function->name, "runtime.") && !has_prefix(function->name, "main."))
            continue;
        const struct symbol *symbol = symbol_table_find(&expected, function->start);
        assert_non_null(symbol);
        assert_contains(symbol->name, function->name); // which may lack .abi0
        assert_int_equal(symbol->start, function->start);
        assert_true(symbol->end <= function->end);
        compared++;
    }
    assert_true(compared > 500);
    symbol_table_deinit(&expected);
    symbol_table_deinit(&found);
    elf_file_close(whole);
    elf_file_close(stripped);
}

static void every_way_of_linking_gives_the_same_names(void **state)
{
    static const char *const builds[] = {
        "go build",
        "go build -ldflags=-linkmode=external",
        "go build -buildmode=pie",
        "go build -buildmode=pie -ldflags='-linkmode=external -extldflags=-fuse-ld=lld'",
        "GOARCH=mips go build", // 32 bits, big-endian
    };
    scratch_write_text(*state, "main.go", "package main\nfunc main() { println() }\n");
    for (size_t i = 0; i < COUNT_OF(builds); i++)
        assert_same_functions(*state, builds[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(every_way_of_linking_gives_the_same_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
