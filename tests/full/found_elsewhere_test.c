// Real recordings whose names come from a server, from another linker's files or from a debug
// file alone.
#include "support/scratch.h"

#define SPIN "\"$PROJECT/fixtures/programs/spin.c\""

static const char *hottest(struct scratch *scratch, const char *database)
{
    return scratch_query(scratch, database,
                         "SELECT function FROM functions WHERE dso = 'spin' "
                         "ORDER BY self_samples DESC LIMIT 1");
}

static void each_linkers_binary_and_debug_file_give_the_same_offsets(void **state)
{
    static const char *const links[] = {
        "lld", "lld -no-pie", "mold", "mold -no-pie", "gold", "bfd -no-pie -Wl,-z,noseparate-code"};
    static const char *const splits[] = {"objcopy --only-keep-debug moved debug/spin",
                                         "llvm-objcopy --only-keep-debug moved debug/spin",
                                         "eu-strip -f debug/spin -o bare moved"};
    static const char start[] = "SELECT sym_start FROM symbols WHERE name = 'leaf'";
    struct scratch *scratch = *state;
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        scratch_run(scratch, "gcc -g -Wl,--build-id -fuse-ld=%s -o spin " SPIN, links[i]);
        scratch_record(scratch, "-N ./spin 40");
        const char *offset = scratch_run(
            scratch, "printf %%d $(objdump -dF spin | sed -n 's/.*<leaf> (.*: \\(.*\\)):/\\1/p')");
        scratch_run(scratch, "cpexport -qf perf.data out.db && mv spin moved && mkdir -p debug");
        assert_string_equal(hottest(scratch, "out.db"), "leaf");
        assert_string_equal(scratch_query(scratch, "out.db", start), offset);
        for (size_t j = 0; j < COUNT_OF(splits); j++) {
            scratch_run(scratch, "%s && cpexport -qf --debug-dir debug perf.data out.db",
                        splits[j]);
            assert_string_equal(scratch_query(scratch, "out.db", start), offset);
        }
    }
}

static void record_then_move_away(struct scratch *scratch)
{
    scratch_run(scratch, "mkdir served && gcc -g -o spin " SPIN
                         " && objcopy --only-keep-debug spin served/debug && strip spin");
    scratch_record(scratch, "-N ./spin 40");
    scratch_run(scratch, "mv spin served");
}

// debuginfod listens on every address, so all of this runs in a network that has only loopback.
static void files_are_downloaded_only_when_asked(void **state)
{
    struct scratch *scratch = *state;
    scratch_require(scratch, "a private network, to confine the server", "unshare -rn true");
    record_then_move_away(scratch);
    scratch_write_text(scratch, "steps",
                       "set -e; ip link set lo up\n"
                       "export DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_RETRY_LIMIT=0\n"
                       "cpexport -q --debuginfod perf.data down.db 2>down.txt\n"
                       "DEBUGINFOD_URLS= debuginfod -p 8002 -d :memory: -F served 2>log &\n"
                       "trap \"kill $!; wait\" EXIT\n"
                       "id=$(readelf -n served/spin | sed -n 's/.*Build ID: //p')\n"
                       "for kind in executable debuginfo; do for try in $(seq 200); do\n"
                       "    DEBUGINFOD_CACHE_PATH=probe$try debuginfod-find $kind $id && break\n"
                       "    sleep 0.1\n"
                       "done; done\n"
                       "rm -rf .cache .debuginfod_client_cache\n"
                       "cpexport -q perf.data unasked.db\n"
                       "cpexport -q --debuginfod perf.data asked.db\n");
    scratch_run(scratch, "env -i HOME=\"$HOME\" PATH=\"$PATH:/sbin\" unshare -rn sh steps");
    assert_contains(scratch_run(scratch, "cat down.txt"), "A download failed");
    assert_string_equal(hottest(scratch, "unasked.db"), "unknown");
    assert_string_equal(hottest(scratch, "asked.db"), "leaf");
}

static void downloading_with_no_server_is_a_warning(void **state)
{
    struct scratch *scratch = *state;
    record_then_move_away(scratch);
    assert_contains(scratch_run(scratch, "cpexport -q --debuginfod perf.data out.db 2>&1"),
                    "Set DEBUGINFOD_URLS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_linkers_binary_and_debug_file_give_the_same_offsets),
        scratch_test(files_are_downloaded_only_when_asked),
        scratch_test(downloading_with_no_server_is_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
