// Binaries that many DSOs lead to, and binaries that change during an export.
#include "support/binary_trial.h"
#include "support/recording_builder.h"
#include "symbols/binary_cache.h"
#include "symbols/dwarf/source_map.h"
#include "symbols/kernel/vmlinux.h"
#include "unwind/file_cfi.h"

#define BASE 0x400000
#define JIT 0x900000
// Padded, since small files are read and not mapped.
#define PADDED "-O1 -Wl,-z,max-page-size=65536"

enum {
    CONTAINERS = 100,
    JIT_PID = 1000,
};

static void load(struct binary_trial *trial, const char *path, struct binary *binary)
{
    struct error err;
    struct search_report report = {0};
    struct source_frames frames;
    assert_ok(
        binary_load(binary, &(struct binary_request){.path = path}, &trial->search, &report, &err),
        err);
    assert_string_equal(strrchr(text_string(&report.source), '/'), path);
    assert_ok(source_map_find(binary, &trial->search, path, &report.diagnostics,
                              trial_offset_of(trial, path + 1, "leaf"), &frames, &err),
              err);
    assert_contains(frames.items[0].file, "spin.c");
    search_report_deinit(&report);
}

static void a_file_is_loaded_once_by_any_path(void **state)
{
    struct binary_trial *trial = *state;
    struct error err;
    trial_build_spin(trial, "first", PADDED);
    scratch_run(trial->scratch, "ln first link && cp -p first copy");
    trial->search.symfs = trial->scratch->folder;
    assert_ok(trial->search.binaries = binary_cache_create(&err), err);
    struct binary first, link, copy;
    load(trial, "/first", &first);
    const void *symbols = first.table.symbols.items, *cfi = file_cfi_of(&first),
               *sources = binary_owner(&first)->sources.data;
    binary_deinit(&first); // as at the end of one export among several

    load(trial, "/link", &link);
    load(trial, "/copy", &copy);
    assert_ptr_equal(link.table.symbols.items, symbols);
    assert_ptr_equal(file_cfi_of(&link), cfi);
    assert_ptr_equal(binary_owner(&link)->sources.data, sources);
    assert_ptr_not_equal(copy.table.symbols.items, symbols);
    binary_deinit(&link);
    binary_deinit(&copy);
    binary_cache_destroy(trial->search.binaries);
}

static void a_kernel_is_loaded_once_too(void **state)
{
    struct binary_trial *trial = *state;
    struct error err;
    trial_build_spin(trial, "vmlinux", "-Dleaf=_text");
    struct binary_cache *cache = binary_cache_create(&err);
    struct vmlinux kernels[2];
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        struct elf_file *file;
        const char *defect;
        assert_int_equal(elf_file_open(scratch_path(trial->scratch, "vmlinux"), &file), 0);
        assert_true(vmlinux_read(&kernels[i], file, cache, &(struct recorded_kernel){0}, &defect));
        assert_null(defect);
    }
    assert_ptr_equal(kernels[0].binary.table.symbols.items, kernels[1].binary.table.symbols.items);
    vmlinux_deinit(&kernels[0]);
    vmlinux_deinit(&kernels[1]);
    binary_cache_destroy(cache);
}

static void dsos_that_share_a_file_keep_their_own_rows(void **state)
{
    struct binary_trial *trial = *state;
    struct scratch *s = trial->scratch;
    trial_build_spin(trial, "spin", PADDED " -g0 -Wl,--build-id=none");
    uint64_t leaf = trial_offset_of(trial, "spin", "leaf");
    scratch_run(s, "for i in $(seq %d); do ln spin spin$i; done", CONTAINERS);
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (int32_t pid = 1; pid <= CONTAINERS; pid++)
        add_mmap(b, .pid = pid, .start = BASE, .size = 0x40000, .inode = pid,
                 .path = arena_format(&s->strings, "/spin%d", pid));
    for (int32_t pid = CONTAINERS; pid; pid--)
        add_sample(b, .pid = pid, .time = 1000 - pid, .ip = BASE + leaf);
    builder_save(b, scratch_path(s, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(s, "for j in 1 4; do cpexport -q -j $j --lines --symfs . perf.data $j.db; done");
    assert_string_equal(scratch_run(s, "sqlite3 1.db .sha3sum"),
                        scratch_run(s, "sqlite3 4.db .sha3sum"));
    assert_int_equal(
        scratch_query_number(
            s, "4.db",
            "SELECT count(DISTINCT d.id) FROM symbols s JOIN dsos d ON d.id = s.dso_id "
            "JOIN diagnostics ON subject = long_name AND kind = 'debug_info' "
            "WHERE s.name = 'leaf'"),
        CONTAINERS);
}

// A sample in `leaf`, one in a JIT, and one in `mid`. With a FIFO for the JIT's map, the export
// waits between the first and the last.
static void record_around_a_pause(struct binary_trial *trial)
{
    trial_build_spin(trial, "original", PADDED);
    trial_build_spin(trial, "other", PADDED " -Dleaf=fake -Dmid=odd");
    struct builder *b = builder_create(&(struct recording_spec){0});
    add_mmap(b, .pid = 1, .start = BASE, .size = 0x40000, .path = "/spin");
    add_mmap(b, .pid = JIT_PID, .start = JIT, .size = 0x1000, .path = "//anon");
    add_sample(b, .pid = 1, .time = 1, .ip = BASE + trial_offset_of(trial, "original", "leaf"));
    add_sample(b, .pid = JIT_PID, .time = 2, .ip = JIT);
    add_sample(b, .pid = 1, .time = 3, .ip = BASE + trial_offset_of(trial, "original", "mid"));
    builder_save(b, scratch_path(trial->scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(trial->scratch, "mkfifo map");
}

static const char *export_while(struct scratch *s, const char *options, const char *change,
                                int status)
{
    return scratch_expect(s, status,
                          "rm -f spin out.db; cp original spin; touch -r original spin\n"
                          "(exec 3>map; sleep 0.02; %s; echo '900000 10 jitted' >&3) &\n"
                          "cpexport -q %s --symfs . --perf-map %d=map perf.data out.db",
                          change, options, JIT_PID)
        .err;
}

static void a_binary_that_is_written_to_is_an_error(void **state)
{
    static const char *const changes[] = {
        "cp other spin",
        "cp other spin; touch -r original spin",
        "cp other spin; rm spin",
        "truncate -s 0 spin",
        "truncate -s 5000 spin; rm spin",
        "head -c 1000000 /dev/zero | tr '\\0' x >spin",
    };
    struct binary_trial *trial = *state;
    record_around_a_pause(trial);
    for (size_t i = 0; i < 2 * COUNT_OF(changes); i++) {
        const char *message =
            export_while(trial->scratch, i % 2 ? "-j1" : "-j4 --lines", changes[i / 2], 1);
        assert_contains(message, "/spin");
        assert_contains(message, "while it was read");
        scratch_run(trial->scratch, "test ! -e out.db");
    }
}

static void a_binary_that_only_loses_or_gains_a_name_still_serves(void **state)
{
    static const char *const changes[] = {"rm spin", "cp other new; mv new spin", "ln spin link",
                                          "ln spin brief; rm brief", "chmod 700 spin"};
    struct binary_trial *trial = *state;
    record_around_a_pause(trial);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        export_while(trial->scratch, "--lines", changes[i], 0);
        assert_string_equal(
            scratch_query(trial->scratch, "out.db", "SELECT name FROM symbols WHERE id"),
            "leaf\njitted\nmid");
    }
}

static void any_other_crash_stays_a_crash(void **state)
{
    struct binary_trial *trial = *state;
    record_around_a_pause(trial);
    scratch_expect(trial->scratch, 128 + 6,
                   "ulimit -c 0; cpexport --perf-map %d=map perf.data out.db & "
                   "exec 3>map; kill -ABRT $!; wait $!",
                   JIT_PID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        binary_test(a_file_is_loaded_once_by_any_path),
        binary_test(a_kernel_is_loaded_once_too),
        binary_test(dsos_that_share_a_file_keep_their_own_rows),
        binary_test(a_binary_that_is_written_to_is_an_error),
        binary_test(a_binary_that_only_loses_or_gains_a_name_still_serves),
        binary_test(any_other_crash_stays_a_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
