// Where a binary's files are found, which are refused, and what the user is told.
#include "elf/vdso.h"
#include "support/binary_trial.h"

#define ADVICE text_string(&trial->report.advice)
#define TRAIL text_string(&trial->report.trail)

// Leaves "full", its parts "bare" and "debug", and "other", which is another build. The recording
// is of bin/spin, where nothing is yet. Returns the offset of `leaf`.
static uint64_t prepare(struct binary_trial *trial, const char *flags)
{
    trial_build_spin(trial, "full", flags);
    trial_build_spin(trial, "other", arena_format(&trial->scratch->strings, "-O1 %s", flags));
    scratch_run(trial->scratch, "strip -o bare full && objcopy --only-keep-debug full debug");
    trial_record_id(trial, "full");
    trial->request.path = scratch_path(trial->scratch, "bin/spin");
    return trial_offset_of(trial, "full", "leaf");
}

// In `place`, $ID is the build id as .build-id trees spell it. Returns the copy's path.
static const char *put(struct binary_trial *trial, const char *file, const char *place)
{
    char id[BUILD_ID_TEXT_SIZE] = {0};
    build_id_format(&trial->request.build_id, id);
    return scratch_run(trial->scratch, "ID=%.2s/%s; install -D %s %s && printf %%s \"$HOME\"/%s",
                       id, id + 2, file, place, place);
}

static void assert_named_from(struct binary_trial *trial, uint64_t leaf, const char *source)
{
    trial_load(trial);
    if (strcmp(trial_name_at(trial, leaf), "leaf") != 0)
        fail_msg("no name from %s:\n%s%s", source, TRAIL, ADVICE);
    assert_string_equal(text_string(&trial->report.source), source);
    assert_int_equal(trial->report.verified, trial->request.build_id.size != 0);
}

static void assert_unnamed(struct binary_trial *trial, uint64_t leaf, const char *advice)
{
    trial_load(trial);
    assert_string_equal(trial_name_at(trial, leaf), "");
    assert_contains(ADVICE, advice);
}

static void give_folders(struct binary_trial *trial, const char **debug_dir)
{
    *debug_dir = scratch_path(trial->scratch, "at/dir");
    trial->search.debug_dirs = debug_dir;
    trial->search.debug_dir_count = 1;
    trial->search.symfs = scratch_path(trial->scratch, "at/symfs");
    trial->search.buildid_dir = scratch_path(trial->scratch, "at/cache");
    trial->search.system_root = scratch_path(trial->scratch, "at/system");
}

static void check_places(struct binary_trial *trial, uint64_t leaf, const char *file,
                         const char *const *places)
{
    const char *debug_dir;
    give_folders(trial, &debug_dir);
    for (; *places; places++) {
        put(trial, "other", *places);
        trial_load(trial);
        assert_string_equal(trial_name_at(trial, leaf), "");
        assert_named_from(trial, leaf, put(trial, file, *places));
        scratch_run(trial->scratch, "rm -rf at bin/.debug bin/spin.dbg");
    }
    trial->search.debug_dir_count = 0;
}

static void a_binary_is_found_by_build_id(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    trial->request.pid = 42;
    check_places(trial, leaf, "full",
                 (const char *[]){"at/symfs$HOME/bin/spin", "at/symfs/spin", "at/dir/spin",
                                  "at/cache/.build-id/$ID/elf", "at/cache/.build-id/$ID",
                                  "at/symfs/.debug/.build-id/$ID/elf",
                                  "at/system/proc/42/root$HOME/bin/spin", "bin/spin", NULL});
}

static void a_debug_file_is_found_by_build_id(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "-no-pie");
    put(trial, "bare", "bin/spin");
    check_places(trial, leaf, "debug",
                 (const char *[]){"at/cache/.build-id/$ID/debug", "at/dir/.build-id/$ID.debug",
                                  "at/dir/spin.debug", "bin/.debug/spin",
                                  "at/symfs/usr/lib/debug/.build-id/$ID.debug",
                                  "at/system/usr/lib/debug/.build-id/$ID.debug",
                                  "at/system/usr/lib/debug$HOME/bin/spin.debug",
                                  "at/system/usr/lib/debug$HOME/bin/spin", NULL});
    assert_unnamed(trial, leaf, "is stripped");
    assert_contains(ADVICE, "--debug-dir");
}

static void a_debug_link_is_checked_by_its_checksum(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "-Wl,--build-id=none");
    scratch_run(trial->scratch, "cp debug spin.dbg && objcopy --add-gnu-debuglink=spin.dbg bare");
    put(trial, "bare", "bin/spin");
    trial_record_inode(trial, "bin/spin");
    check_places(trial, leaf, "debug",
                 (const char *[]){"bin/spin.dbg", "bin/.debug/spin.dbg", "at/dir/spin.dbg",
                                  "at/system/usr/lib/debug$HOME/bin/spin.dbg", NULL});
}

static void the_binarys_own_id_finds_its_debug_file(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    put(trial, "bare", "bin/spin");
    const char *debug = put(trial, "debug", "system/usr/lib/debug/.build-id/$ID.debug");
    trial_record_inode(trial, "bin/spin");
    assert_named_from(trial, leaf, debug);
}

static void dwarf_is_sought_only_when_wanted(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    scratch_run(trial->scratch, "strip -g -o named full");
    assert_named_from(trial, leaf, put(trial, "named", "bin/spin"));
    const char *debug = put(trial, "debug", "bin/.debug/spin");
    trial_load(trial);
    assert_null(trial->binary.debug);
    trial->search.want_debug_info = true;
    assert_named_from(trial, leaf, debug);
    trial->search.want_debug_info = false;
    trial->search.has_user_stacks = true;
    assert_named_from(trial, leaf, debug);
}

static void mini_debug_info_completes_the_dynamic_symbols(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "-Wl,--export-dynamic-symbol=mid");
    scratch_run(trial->scratch,
                "objcopy -S -K leaf debug mini && xz mini && head -c 99 mini.xz >cut"
                " && objcopy --add-section .gnu_debugdata=mini.xz bare good"
                " && objcopy --add-section .gnu_debugdata=cut bare bad");
    assert_named_from(trial, leaf, put(trial, "good", "bin/spin"));
    assert_string_equal(trial_name_at(trial, trial_offset_of(trial, "full", "mid")), "mid");
    put(trial, "bad", "bin/spin");
    assert_unnamed(trial, leaf, "is stripped");
    assert_contains(trial->report.diagnostics.list.items[0].message, "damaged");
}

static void a_debug_file_alone_serves_where_the_layout_is_certain(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "-no-pie"), address;
    const char *debug = put(trial, "debug", "system/usr/lib/debug/.build-id/$ID.debug");
    assert_unnamed(trial, leaf, "Only the debug file");
    assert_false(binary_address_of(&trial->binary, leaf, &address));
    trial->request.code_size = 0x5000; // the whole file, in which the code could be anywhere
    assert_unnamed(trial, leaf, "Only the debug file");
    trial->request.code_offset = leaf & ~(uint64_t)0xfff;
    trial->request.code_size = 0x1000;
    assert_named_from(trial, leaf, debug);
    assert_true(binary_address_of(&trial->binary, leaf, &address));
    assert_int_equal(address,
                     strtoull(scratch_run(trial->scratch, "nm full | grep ' leaf$'"), NULL, 16));
}

static void each_miss_has_its_own_advice(void **state)
{
    static const char *const cases[][2] = {
        {"true", "was not found"},
        {"cp other bin/spin", "its build id differs"},
        {"objcopy -R .note.gnu.build-id full bin/spin", "(none instead of"},
        {"seq 100 >bin/spin", "not an ELF file"},
        {": >bin/spin", "not an ELF file"},
        {"head -c 5000 full >bin/spin", "cut short"},
        {"mkfifo bin/spin", "Not a regular file"},
    };
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_run(trial->scratch, "rm -rf bin && mkdir bin && %s", cases[i][0]);
        assert_unnamed(trial, leaf, cases[i][1]);
        assert_contains(ADVICE, "--symfs");
        assert_contains(TRAIL, "/usr/lib/debug/.build-id/");
        assert_int_equal(trial->report.source.length, 0);
    }
}

static void a_wrong_file_under_symfs_is_a_warning(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    trial->search.symfs = scratch_path(trial->scratch, "symfs");
    const char *wrong = put(trial, "other", "symfs$HOME/bin/spin");
    assert_named_from(trial, leaf, put(trial, "full", "bin/spin"));
    assert_int_equal(trial->report.diagnostics.list.items[0].kind, DIAGNOSTIC_UNUSABLE_FILE);
    assert_string_equal(trial->report.diagnostics.list.items[0].subject, wrong);
}

static void without_an_id_a_file_needs_other_evidence(void **state)
{
    static const struct {
        bool here, elsewhere, has_inode, same_inode, same_device;
        const char *advice; // NULL if it is named
    } cases[] = {
        {.here = true},
        {.advice = "nothing shows"},
        {.has_inode = true, .same_inode = true},
        {.here = true, .has_inode = true, .same_device = true, .advice = "not the file that was"},
        {.elsewhere = true, .has_inode = true, .same_inode = true, .advice = "nothing shows"},
        {.elsewhere = true, .has_inode = true, .same_inode = true, .same_device = true},
    };
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    const char *path = put(trial, "full", "bin/spin");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        trial_record_inode(trial, "bin/spin");
        trial->request.inode = cases[i].has_inode ? trial->request.inode + !cases[i].same_inode : 0;
        trial->request.minor += !cases[i].same_device;
        trial->search.recorded_here = cases[i].here;
        trial->search.recorded_elsewhere = cases[i].elsewhere;
        if (cases[i].advice)
            assert_unnamed(trial, leaf, cases[i].advice);
        else
            assert_named_from(trial, leaf, path);
    }
    trial->request.inode++;
    trial->search.symfs = scratch_path(trial->scratch, "symfs");
    assert_named_from(trial, leaf, put(trial, "full", "symfs$HOME/bin/spin"));
}

static void a_guest_has_only_its_own_files(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    const char *path = put(trial, "full", "bin/spin");
    trial->request =
        (struct binary_request){.path = path, .root = scratch_path(trial->scratch, "guest")};
    trial->search.recorded_here = true;
    assert_unnamed(trial, leaf, "--guestmount");
    assert_named_from(trial, leaf, put(trial, "full", "guest$HOME/bin/spin"));
}

static void a_process_leads_to_its_files_by_inode(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    const char *mapped = put(trial, "other", "bin/spin");
    const char *inside = put(trial, "full", "system/proc/42/root$HOME/bin/spin");
    trial->search.recorded_here = true;
    trial_record_inode(trial, inside + strlen(trial->scratch->folder) + 1);
    trial->request.path = mapped;
    trial->request.pid = 42;
    assert_named_from(trial, leaf, inside);

    trial->request.deleted = true;
    assert_unnamed(trial, leaf, "not the file that was mapped");
    scratch_run(trial->scratch, "ln %s system/proc/42/exe", inside);
    assert_named_from(trial, leaf, scratch_path(trial->scratch, "system/proc/42/exe"));
}

static void a_file_written_over_after_the_recording_is_refused(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    const char *path = put(trial, "full", "bin/spin");
    trial_record_inode(trial, "bin/spin");
    clock_gettime(CLOCK_REALTIME, &trial->search.recording_ended);
    scratch_run(trial->scratch, "sleep 0.02; ln bin/spin cached");
    assert_named_from(trial, leaf, path);
    scratch_run(trial->scratch, "cat other >bin/spin");
    assert_unnamed(trial, leaf, "it has changed");
}

static bool finds_vdso(struct binary_trial *trial, const char *path, struct build_id id)
{
    trial->request = (struct binary_request){.path = path, .build_id = id};
    trial_load(trial);
    bool found = false;
    vector_each (symbol, &trial->binary.table.symbols)
        found |= strstr(symbol->name, "clock_gettime") != NULL;
    return found;
}

static void our_own_vdso_serves_only_on_evidence(void **state)
{
    struct binary_trial *trial = *state;
    struct elf_file *own;
    assert_int_equal(vdso_open_own(&own), 0);
    struct build_id id = own->build_id, none = {0};
    elf_file_close(own);
    assert_true(finds_vdso(trial, "[vdso]", id));
    assert_false(finds_vdso(trial, "[vdso]", none));
    trial->search.recorded_here = true;
    assert_true(finds_vdso(trial, "[vdso]", none));
    assert_false(finds_vdso(trial, "[vdso32]", none));
    assert_false(finds_vdso(trial, "[vdso32]", id));
    id.bytes[0]++;
    assert_false(finds_vdso(trial, "[vdso]", id));
    assert_contains(ADVICE, "--buildid-dir");

    uint64_t leaf = prepare(trial, "");
    trial->request.path = "[vdso]";
    trial->search.buildid_dir = scratch_path(trial->scratch, "cache");
    assert_named_from(trial, leaf, put(trial, "full", "cache/.build-id/$ID/vdso"));
    trial->request.path = "[vdso32]";
    assert_unnamed(trial, leaf, "--buildid-dir");
}

// Once a container has ended, perf reads the id of the host's file at the same path.
static void an_id_listed_from_outside_the_container_is_dropped(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "-Wl,-z,separate-code");
    const char *path = put(trial, "full", "bin/spin");
    trial->search.recorded_here = true;
    trial->request.inode = 1;
    trial->request.generation = 77;
    trial->request.code_offset = leaf & ~(uint64_t)0xfff;
    trial->request.code_size = 0x9000;
    assert_unnamed(trial, leaf, "in a container");

    trial->request.code_size = 0x1000;
    trial->search.recording_ended.tv_sec = 1; // so the same build may have been installed since
    assert_named_from(trial, leaf, path);
    clock_gettime(CLOCK_REALTIME, &trial->search.recording_ended);
    assert_unnamed(trial, leaf, "--symfs / says so");
}

static void a_file_that_was_moved_is_known_by_its_inode(void **state)
{
    struct binary_trial *trial = *state;
    uint64_t leaf = prepare(trial, "");
    put(trial, "full", "bin/spin");
    trial_record_inode(trial, "bin/spin");
    trial->search.symfs = scratch_path(trial->scratch, "flat");
    const char *moved = put(trial, "other", "flat/spin");
    scratch_run(trial->scratch, "mv bin/spin kept");
    assert_unnamed(trial, leaf, "--symfs");
    scratch_run(trial->scratch, "mv kept flat/spin");
    assert_named_from(trial, leaf, moved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        binary_test(a_binary_is_found_by_build_id),
        binary_test(a_debug_file_is_found_by_build_id),
        binary_test(a_debug_link_is_checked_by_its_checksum),
        binary_test(the_binarys_own_id_finds_its_debug_file),
        binary_test(dwarf_is_sought_only_when_wanted),
        binary_test(mini_debug_info_completes_the_dynamic_symbols),
        binary_test(a_debug_file_alone_serves_where_the_layout_is_certain),
        binary_test(each_miss_has_its_own_advice),
        binary_test(a_wrong_file_under_symfs_is_a_warning),
        binary_test(without_an_id_a_file_needs_other_evidence),
        binary_test(a_guest_has_only_its_own_files),
        binary_test(a_process_leads_to_its_files_by_inode),
        binary_test(a_file_written_over_after_the_recording_is_refused),
        binary_test(our_own_vdso_serves_only_on_evidence),
        binary_test(an_id_listed_from_outside_the_container_is_dropped),
        binary_test(a_file_that_was_moved_is_known_by_its_inode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
