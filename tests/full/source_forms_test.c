// Debug information from other compilers, linkers and architectures, and after dwz.
#include "support/inlined_program.h"

#define DISCARDING " -DUNUSED_CODE -ffunction-sections -Wl,--gc-sections"

static void other_toolchains_give_the_known_lines(void **state)
{
    static const char *const compilers[] = {
        "clang -gdwarf-5",
        "clang -gdwarf-4",
        "clang -gsplit-dwarf",
        "clang -gsplit-dwarf -gdwarf-4 -ffunction-sections",
        "clang -flto -fuse-ld=lld",
        "clang++ -x c++",
        "clang -fuse-ld=lld" DISCARDING,
        "gcc -fuse-ld=gold" DISCARDING,
        "gcc -fuse-ld=mold" DISCARDING,
        "i686-linux-gnu-gcc",
        "aarch64-linux-gnu-gcc",
        "aarch64-linux-gnu-gcc -mbig-endian -shared -fPIC -nostdlib",
        "arm-linux-gnueabihf-gcc",
    };
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        assert_inlined_form(*state, compilers[i]);
}

static void build_with_dwz(struct scratch *scratch, const char *flags, const char *link)
{
    inlined_build(scratch, arena_format(&scratch->strings, "gcc -O2 -g -DLABELS %s", flags));
    scratch_run(scratch, "cp inlined twin && dwz -m shared.debug -M %s inlined twin", link);
}

static void assert_shared_file_is_missed(struct scratch *scratch)
{
    struct source_answer answer = inlined_look_up(scratch, "inlined", "hot", NULL);
    assert_contains(answer.message, "shares its debug information with shared.debug");
    assert_lacks(answer.frames, "inner");
}

static void a_dwz_file_is_found_by_its_link_if_it_is_the_right_one(void **state)
{
    build_with_dwz(*state, "-gdwarf-4", "shared.debug");
    assert_inlined_frames(*state, "inlined", NULL);
    scratch_run(*state, "mv shared.debug old.debug");
    build_with_dwz(*state, "-gdwarf-5", "shared.debug");
    assert_inlined_frames(*state, "inlined", NULL);

    scratch_run(*state, "mv old.debug shared.debug");
    assert_shared_file_is_missed(*state);
    scratch_run(*state, "rm shared.debug && mkfifo shared.debug");
    assert_shared_file_is_missed(*state);
}

static void a_dwz_file_is_found_in_each_debug_tree(void **state)
{
    const char *root = scratch_path(*state, "root");
    const char *tree = scratch_path(*state, "root/usr/lib/debug");
    const struct symbol_search searches[] = {
        {.system_root = root},
        {.system_root = tree, .symfs = root},
        {.system_root = tree, .debug_dirs = &tree, .debug_dir_count = 1},
    };
    build_with_dwz(*state, "", "/usr/lib/debug/.dwz/inlined.debug");
    scratch_run(*state, "install -D shared.debug %s/.dwz/inlined.debug", tree);
    for (size_t i = 0; i < COUNT_OF(searches); i++)
        assert_inlined_frames(*state, "inlined", &searches[i]);

    scratch_run(*state,
                "rm -r root && install -D shared.debug %s/.build-id/$(readelf -n shared.debug | "
                "sed -n 's|.*Build ID: \\(..\\)|\\1/|p').debug",
                tree);
    for (size_t i = 0; i < COUNT_OF(searches); i++)
        assert_inlined_frames(*state, "inlined", &searches[i]);
}

static void symfs_hides_this_machines_dwz_file_from_another_machines_recording(void **state)
{
    struct symbol_search search = {.system_root = scratch_path(*state, "root"),
                                   .symfs = scratch_path(*state, "symfs")};
    const char *const links[] = {"/usr/lib/debug/.dwz/inlined.debug",
                                 scratch_path(*state, "shared.debug")};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        build_with_dwz(*state, "", links[i]);
        scratch_run(*state, "install -D shared.debug root%s", links[i]);
        search.recorded_elsewhere = false;
        assert_inlined_frames(*state, "inlined", &search);
        search.recorded_elsewhere = true;
        assert_contains(inlined_look_up(*state, "inlined", "hot", &search).message,
                        "which was not found");
        scratch_run(*state, "install -D shared.debug symfs%s", links[i]);
        assert_inlined_frames(*state, "inlined", &search);
        scratch_run(*state, "rm -r root symfs shared.debug");
    }
    // A relative link leads from wherever the debug file was found.
    build_with_dwz(*state, "", "shared.debug");
    assert_inlined_frames(*state, "inlined", &search);
}

// libdebuginfod reads a file: URL like a server, so none need run.
static void a_dwz_file_is_downloaded_only_on_request(void **state)
{
    struct scratch *scratch = *state;
    build_with_dwz(scratch, "", "shared.debug");
    scratch_run(scratch, "install -D shared.debug buildid/$(readelf -n shared.debug | "
                         "sed -n 's/.*Build ID: //p')/debuginfo && rm shared.debug");
    setenv("DEBUGINFOD_URLS", arena_format(&scratch->strings, "file://%s", scratch->folder), true);
    setenv("DEBUGINFOD_CACHE_PATH", scratch_path(scratch, "cache"), true);
    assert_shared_file_is_missed(scratch);
    assert_inlined_frames(
        scratch, "inlined",
        &(struct symbol_search){.system_root = scratch->folder, .debuginfod = true});
}

static void the_standard_form_of_dwz_file_is_reported_as_unread(void **state)
{
    build_with_dwz(*state, "", "shared.debug --dwarf-5");
    assert_contains(inlined_look_up(*state, "inlined", "hot", NULL).message, "without --dwarf-5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(other_toolchains_give_the_known_lines),
        scratch_test(a_dwz_file_is_found_by_its_link_if_it_is_the_right_one),
        scratch_test(a_dwz_file_is_found_in_each_debug_tree),
        scratch_test(symfs_hides_this_machines_dwz_file_from_another_machines_recording),
        scratch_test(a_dwz_file_is_downloaded_only_on_request),
        scratch_test(the_standard_form_of_dwz_file_is_reported_as_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
