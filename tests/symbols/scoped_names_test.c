// The full names of inlined C++ functions to which gcc gives no linkage name.
#include "support/scratch.h"
#include "symbols/dwarf/source_map.h"

static const char program[] =
    "#define INLINE __attribute__((always_inline))\n"
    "volatile int sink;\n"
    "namespace audio { namespace { struct Mixer { struct Bus; void step(); }; }\n"
    "  INLINE static inline void mute() { sink = 1; } }\n"
    "INLINE inline void audio::Mixer::step() { sink = 2; }\n"
    "struct audio::Mixer::Bus { INLINE Bus() { sink = 3; } };\n"
    "namespace video { template <class F> INLINE inline void apply(F f) { f(); }\n"
    "  void play(int) {\n"
    "    apply([]() INLINE { sink = 4; });\n"
    "    if (sink) { struct Local { INLINE void run() { sink = 5; } }; Local().run(); }\n"
    "    [](auto n) INLINE { [n]() INLINE { sink = n; }(); }(6);\n"
    "    struct { INLINE void go() { sink = 7; } } unnamed; unnamed.go();\n"
    "} }\n"
    "INLINE static inline void plain() { sink = 8; }\n"
    "int main() { audio::mute(); audio::Mixer().step(); audio::Mixer::Bus(); plain();\n"
    "  video::play(0); }\n";

// A line "NAME:LINE" for each inlined frame at each address.
static void list_inlined(struct scratch *scratch, struct text *list)
{
    struct binary binary = {0};
    GElf_Shdr code;
    assert_int_equal(elf_file_open(scratch_path(scratch, "a.out"), &binary.code), 0);
    assert_non_null(elf_file_section(binary.code, ".text", &code));
    struct error err;
    struct diagnostics diagnostics = {0};
    const struct symbol_search search = {.system_root = ""};
    for (uint64_t at = 0; at < code.sh_size; at++) {
        struct source_frames frames;
        assert_ok(source_map_find(&binary, &search, "a.out", &diagnostics, code.sh_offset + at,
                                  &frames, &err),
                  err);
        for (size_t i = 1; i < frames.count; i++)
            if (frames.items[i].scoped_name)
                text_format(list, "\n%s:%u\n", frames.items[i].scoped_name,
                            frames.items[i].declared_line);
    }
    assert_int_equal(diagnostics.list.count, 0);
    binary_deinit(&binary);
}

static void namespaces_classes_and_functions_are_named(void **state)
{
    static const char *const forms[] = {"", "-gdwarf-4 -fdebug-types-section", "-flto",
                                        "-gsplit-dwarf"};
    static const char *const names[] = {
        "\naudio::mute:4\n",
        "\naudio::(anonymous namespace)::Mixer::step:5\n",
        "\naudio::(anonymous namespace)::Mixer::Bus::Bus:6\n",
        "\nvideo::apply<",
        "\nvideo::play::{lambda}::operator():9\n",
        "\nvideo::play::Local::run:10\n",
        "\nvideo::play::{lambda}::operator()<int>::{lambda}::operator():11\n",
        "\nvideo::play::{unnamed type}::go:12\n",
        "\nplain:14\n",
    };
    scratch_write_text(*state, "a.cpp", program);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct text list = {0};
        scratch_run(*state, "g++ -O2 -g %s a.cpp", forms[i]);
        list_inlined(*state, &list);
        for (size_t j = 0; j < COUNT_OF(names); j++)
            assert_contains(text_string(&list), names[j]);
        text_deinit(&list);
    }
}

static void an_export_shows_them(void **state)
{
    scratch_write_text(*state, "a.cpp",
                       "namespace space {\n"
                       "  static void turn() { for (volatile int i = 0; i < 1e8; i = i + 1); }\n"
                       "}\n"
                       "int main() { space::turn(); }\n");
    scratch_run(*state, "g++ -O2 -g a.cpp");
    scratch_record(*state, "-g ./a.out");
    scratch_run(*state, "cpexport --inline perf.data out.db");
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT function FROM functions ORDER BY self_samples DESC LIMIT 1"),
        "space::turn");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(namespaces_classes_and_functions_are_named),
        scratch_test(an_export_shows_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
