// Holds instructions against objdump's and llvm-objdump's, with a sample at each function's start,
// so that nothing but the decoder finds the boundaries.
#include "support/coded_recording.h"
#include "symbols/find/binary_load.h"

// Turns a disassembler's lines into "ADDRESS|TARGET", in decimal. A direct jump or call ends with
// an address, and mostly a name. Data, which tools split differently, is left out.
#define READ_THEIRS                                                                    \
    "perl -ne 'next unless /^ *([0-9a-f]+):\\s+([a-z<].*)/; ($at, $text) = ($1, $2); " \
    "$text =~ s/\\s+(#|@|\\/\\/) .*//; print hex($at), \"|\", "                        \
    "$text =~ /[\\s,](?:0x)?([0-9a-f]+)( <.*>)?$/ ? hex($1) : \"\", \"\\n\"'"

static void export_all_functions(struct scratch *scratch, const char *path, const char *arch)
{
    struct symbol_search search = {.system_root = ""};
    struct binary binary;
    struct search_report report = {0};
    struct error err;
    struct elf_file *file;
    assert_int_equal(elf_file_open(path, &file), 0);
    assert_ok(binary_load(&binary,
                          &(struct binary_request){.path = path, .build_id = file->build_id},
                          &search, &report, &err),
              err);
    struct builder *b = coded_start(scratch, path, arch, NULL);
    GElf_Shdr text;
    assert_non_null(elf_file_section(file, ".text", &text));
    vector_each (symbol, &binary.table.symbols)
        if (symbol->start - text.sh_offset < text.sh_size)
            add_sample(b, .pid = CODED_PID, .ip = CODED_BASE + symbol->start);
    coded_export(scratch, b, "");
    elf_file_close(file);
    binary_deinit(&binary);
    search_report_deinit(&report);
}

struct agreement {
    int64_t theirs, differing, targets, wrong_targets;
};

// `differing` counts the starts that only one side has, within the functions.
static struct agreement compare_with(struct scratch *scratch, const char *tool, const char *path)
{
    scratch_run(
        scratch,
        "%s -dz --no-show-raw-insn %s | " READ_THEIRS " >theirs && sqlite3 out.db "
        "'CREATE TABLE theirs (address INTEGER PRIMARY KEY, target)' '.import theirs theirs' "
        "'CREATE TABLE covered AS SELECT theirs.address FROM theirs, (SELECT min(address) "
        "AS first, max(address + size) AS end FROM instructions GROUP BY symbol_id) "
        "WHERE theirs.address >= first AND theirs.address < end'",
        tool, path);
    struct agreement found = {
        scratch_query_number(scratch, "out.db", "SELECT count(*) FROM covered"),
        scratch_query_number(
            scratch, "out.db",
            "SELECT (SELECT count(*) FROM covered WHERE address NOT IN (SELECT address FROM "
            "instructions)) + count(*) FROM instructions WHERE instruction NOT GLOB '.byte*' "
            "AND address NOT IN covered"),
        scratch_query_number(scratch, "out.db", "SELECT count(target_offset) FROM instructions"),
        scratch_query_number(scratch, "out.db",
                             "SELECT count(*) FROM instructions JOIN theirs USING (address) WHERE "
                             "address - sym_offset + target_offset <> target + 0"),
    };
    print_message("%s: %ld instructions, %ld differ; %ld targets, %ld wrong\n", path,
                  (long)found.theirs, (long)found.differing, (long)found.targets,
                  (long)found.wrong_targets);
    return found;
}

static void libc_agrees_with_objdump(void **state)
{
    const char *libc =
        scratch_run(*state, "printf %%s $(realpath $(gcc -print-file-name=libc.so.6))");
    export_all_functions(*state, libc, NULL);
    struct agreement found = compare_with(*state, "objdump", libc);
    assert_true(found.theirs > 50000 && found.targets > 5000);
    assert_true(found.differing * 1000 <= found.theirs);
    assert_int_equal(found.wrong_targets, 0);
}

// It has loops, a table of jumps, constants, floating point, and calls.
static const char source[] =
    "__attribute__((noinline, visibility(\"hidden\"))) int leaf(int a) { return a * 1234567; }\n"
    "double sum(double *v, int n) { double s = 0.37; while (n--) s += v[n] * 1.7; return s; }\n"
    "#ifdef __arm__\n__attribute__((target(\"arm\")))\n#endif\n"
    "int twice(int a) { return leaf(a) + leaf(a + 1) + 0x12345678; }\n"
    "int choose(int *v, int n) { int s = 0; for (int i = 0; i < n; i++) switch (v[i]) {\n"
    "  case 0: s += leaf(s); break; case 1: s ^= 77; break; case 2: s *= s; break;\n"
    "  case 3: s -= i; break; case 4: s <<= 3; break; case 5: return s; } return s; }\n";

static void other_architectures_agree_with_llvm(void **state)
{
    struct scratch *scratch = *state;
    static const char *const compilers[] = {
        "i686-linux-gnu-gcc",
        "aarch64-linux-gnu-gcc",
        "aarch64-linux-gnu-gcc -mbig-endian",
        "arm-linux-gnueabihf-gcc -mthumb",
        "arm-linux-gnueabihf-gcc -marm",
        "clang --target=powerpc64le-linux-gnu -fuse-ld=lld",
        "clang --target=powerpc64-linux-gnu -mabi=elfv2 -fuse-ld=lld",
        "clang --target=s390x-linux-gnu",
    };
    scratch_write_text(scratch, "app.c", source);
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        scratch_run(scratch, "%s -O2 -fPIC -shared -nostdlib -Wl,--build-id app.c -o app",
                    compilers[i]);
        export_all_functions(scratch, scratch_path(scratch, "app"), "x86_64"); // the file decides
        struct agreement found = compare_with(scratch, "llvm-objdump", "app");
        assert_true(found.theirs > 40 && found.targets > 5);
        assert_int_equal(found.differing, 0);
        assert_int_equal(found.wrong_targets, 0);
        assert_string_equal(
            scratch_query(scratch, "out.db",
                          "SELECT 'unnoticed: ' || coalesce(group_concat(instruction), '') "
                          "FROM instructions JOIN theirs USING (address) WHERE flow IS NULL "
                          "AND instruction GLOB '[bcj]*' AND target + 0 > 256 "
                          "AND target + 0 IN covered"),
            "unnoticed: ");
        assert_int_equal(
            scratch_query_number(scratch, "out.db",
                                 "SELECT count(*) FROM instructions WHERE flow = 'call' "
                                 "AND instruction GLOB '* leaf'"),
            3);
        assert_int_equal(scratch_query_number(scratch, "out.db",
                                              "SELECT count(DISTINCT symbol_id) >= 4 FROM "
                                              "instructions WHERE flow = 'return'"),
                         1);
    }
}

// Without mapping symbols, only the code itself tells Arm from Thumb.
static void stripped_arm_code_keeps_its_instruction_set(void **state)
{
    scratch_write_text(*state, "app.c", source);
    static const char *const modes[][2] = {{"thumb", "1"}, {"arm", "0"}};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        scratch_run(*state,
                    "arm-linux-gnueabihf-gcc -m%s -O2 -fPIC -shared -nostdlib -s "
                    "-Wl,--build-id app.c -o app",
                    modes[i][0]);
        export_all_functions(*state, scratch_path(*state, "app"), "armv7l");
        assert_string_equal(
            scratch_query(*state, "out.db", "SELECT max(size = 2) FROM instructions"), modes[i][1]);
    }
}

static void a_node_function_is_annotated_from_its_jitdump(void **state)
{
    scratch_write_text(*state, "hot.js",
                       "function fib(n) {\n"
                       "  return n < 2 ? n : fib(n - 1) + fib(n - 2);\n"
                       "}\n"
                       "fib(36);\n");
    scratch_record(*state, "-k mono node --perf-prof hot.js");
    const char *text = scratch_run(
        *state, "cpexport -q --annotate perf.data out.db && cpquery out.db annotate fib");
    assert_contains(text, "hot.js:2  return n < 2 ? n : fib(n - 1) + fib(n - 2);");
    assert_contains(text, "push ");
    assert_string_equal(
        scratch_query(
            *state, "out.db",
            "SELECT count(*) > 20, count(*) = sum(instruction NOT GLOB '.byte*') FROM samples "
            "JOIN symbols ON symbols.id = symbol_id LEFT JOIN instructions "
            "USING (symbol_id, sym_offset) WHERE name GLOB '*fib *'"),
        "1|1");
}

// Of the two compilers, only clang writes checksums.
static void a_checksum_outranks_the_files_time(void **state)
{
    scratch_run(*state, "echo 'void f() {}' >app.c && clang -gdwarf-5 -shared -nostdlib "
                        "-Wl,--build-id app.c -o app");
    struct builder *b = coded_start(*state, "app", "x86_64", NULL);
    add_sample(b, .pid = CODED_PID, .ip = coded_address(*state, "app", "f"));
    coded_export(*state, b, "--lines");
    static const char *const reports[] = {"annotate", "lines"};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        struct outcome got = scratch_expect(
            *state, 0,
            "echo 'void f() {}' >app.c && touch -d '+1 hour' app.c && cpquery out.db %s f",
            reports[i]);
        assert_contains(got.out, "app.c:1  void f() {}\n");
        assert_lacks(got.err, "warning");
        got = scratch_expect(*state, 0,
                             "echo two >app.c && touch -d '-1 hour' app.c && cpquery out.db %s f",
                             reports[i]);
        assert_contains(got.err, "/app.c has changed since the build");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(libc_agrees_with_objdump),
        scratch_test(other_architectures_agree_with_llvm),
        scratch_test(stripped_arm_code_keeps_its_instruction_set),
        scratch_test(a_node_function_is_annotated_from_its_jitdump),
        scratch_test(a_checksum_outranks_the_files_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
