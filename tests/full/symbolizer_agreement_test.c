// Lines and inlined functions against llvm-symbolizer's, over all the code of a C++ program.
#include "support/scratch.h"
#include "symbols/dwarf/source_map.h"

#include <inttypes.h>

enum {
    ADDRESS_STEP = 3
};

static const char program[] =
    "#include <algorithm>\n#include <map>\n#include <string>\n#include <vector>\n"
    "int main(int count, char **words) {\n"
    "  struct local { __attribute__((noinline)) int f(int x) { return std::max(x, 3) * 7; } };\n"
    "  std::map<std::string, int> seen;\n"
    "  for (int i = 0; i < count; i++) seen[words[i]] += local().f(i);\n"
    "  std::vector<int> numbers(count * 99);\n"
    "  std::sort(numbers.begin(), numbers.end(), [&](int a, int b) { return seen[\"\"] * a < b; "
    "});\n"
    "  return numbers[0];\n"
    "}\n";

// As `llvm-symbolizer --output-style=GNU -a`, but without the physical function's name.
static void append_frames(struct text *text, uint64_t address, struct source_frames frames)
{
    text_format(text, "0x%" PRIx64 "\n", address);
    for (size_t i = frames.count; i--;) {
        const struct source_frame *frame = &frames.items[i];
        if (i)
            text_format(text, "%s\n", frame->linkage_name ? frame->linkage_name : frame->name);
        if (frame->line || frames.count > 1)
            text_format(text, "%s:%u\n", frame->file ? frame->file : "??", frame->line);
    }
}

static void write_our_answers(struct scratch *scratch)
{
    struct binary binary = {0};
    GElf_Shdr code;
    assert_int_equal(elf_file_open(scratch_path(scratch, "a.out"), &binary.code), 0);
    assert_non_null(elf_file_section(binary.code, ".text", &code));
    struct error err;
    struct diagnostics diagnostics = {0};
    const struct symbol_search search = {.system_root = ""};

    struct text answers = {0};
    for (uint64_t at = 0; at < code.sh_size; at += ADDRESS_STEP) {
        struct source_frames frames;
        assert_ok(source_map_find(&binary, &search, "a.out", &diagnostics, code.sh_offset + at,
                                  &frames, &err),
                  err);
        append_frames(&answers, code.sh_addr + at, frames);
    }
    assert_int_equal(diagnostics.list.count, 0);
    assert_contains(text_string(&answers), "_Rb_tree");
    scratch_write_text(scratch, "ours", text_string(&answers));
    text_deinit(&answers);
    binary_deinit(&binary);
}

static void every_frame_and_line_agrees(void **state)
{
    static const char *const compilers[] = {"g++", "g++ -flto", "clang++ -gsplit-dwarf"};
    scratch_write_text(*state, "a.cpp", program);
    scratch_write_text(*state, "trim.awk",
                       "function finish(i) {\n"
                       "  for (i = 1; i <= n; i++)\n"
                       "    if (i != n - 1 && (n > 2 || lines[i] !~ /:0$/)) print lines[i]\n"
                       "  n = 0\n"
                       "}\n"
                       "/^0x/ { finish(); print; next }\n"
                       "{ sub(/ \\(discriminator.*/, \"\"); lines[++n] = $0 }\n"
                       "END { finish() }\n");
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        scratch_run(*state, "%s -O2 -g a.cpp", compilers[i]);
        write_our_answers(*state);
        assert_string_equal(scratch_run(*state, "grep ^0x ours | llvm-symbolizer -e a.out -a "
                                                "--no-demangle --output-style=GNU | "
                                                "awk -f trim.awk | diff ours - | head -n 20"),
                            "");
    }
}

// The second unit is one range of code, from which its range lists count.
static void split_units_give_what_whole_ones_do(void **state)
{
    static const char *const forms[][2] = {
        {"g++ -gdwarf-4", "dwp -e a.out && rm *.dwo"},
        {"g++ -gdwarf-5", "true"}, // neither packer of Debian 12 can take these
        {"clang++ -gdwarf-4", "llvm-dwp -e a.out -o a.out.dwp && rm *.dwo"},
        {"clang++ -gdwarf-5", "llvm-dwp -e a.out -o plain && rm *.dwo && "
                              "objcopy --compress-debug-sections=zstd plain a.out.dwp"},
    };
    scratch_write_text(*state, "a.cpp", program);
    scratch_write_text(*state, "b.cpp",
                       "#include <algorithm>\n"
                       "int b(int *p, int n) { return *std::max_element(p, p + n) + "
                       "std::count(p, p + n, n) + std::min(n, *p); }\n");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        print_message("%s\n", forms[i][0]);
        scratch_run(*state, "rm -f *.dwp && %s -O2 -g a.cpp b.cpp", forms[i][0]);
        write_our_answers(*state);
        scratch_run(*state, "mv ours whole && %s -O2 -g -gsplit-dwarf a.cpp b.cpp", forms[i][0]);
        write_our_answers(*state);
        scratch_run(*state, "cmp ours whole && %s", forms[i][1]);
        write_our_answers(*state);
        scratch_run(*state, "cmp ours whole");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_frame_and_line_agrees),
        scratch_test(split_units_give_what_whole_ones_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
