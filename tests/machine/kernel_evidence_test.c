// Which files a kernel's names come from, and what is said of those that do not serve.
#include "support/kernel_rig.h"

#define TEXT 0xffffffff86000000
#define MODULE 0xffffffffc0010000
#define MODULE_ID "3333333333333333333333333333333333333333"
#define CACHED_KALLSYMS "cache/[kernel.kallsyms]/" KERNEL_ID "/kallsyms"

// Not at the recorded address: each source is from another boot.
#define CORE_LINES "ffffffff81000000 T _text\nffffffff81000100 T first\nffffffff81000300 T _etext\n"
#define ZERO_LINES "0000000000000000 T _text\n0000000000000000 T first\n"

static void run_kernel(struct rig *rig, const char *id, const char *kallsyms)
{
    write_build_id_note(rig->scratch, "root/sys/kernel/notes", id);
    scratch_write_text(rig->scratch, "root/proc/sys/kernel/osrelease", "6.1.0\n");
    scratch_write_text(rig->scratch, "root/proc/kallsyms", kallsyms);
}

// `id` may be NULL. The search starts before the id is known, and so must start again.
static void record(struct rig *rig, const char *id, uint64_t text_size)
{
    rig_start(rig);
    rig_map_kernel(rig, TEXT, text_size);
    kernel_prefetch(rig->kernel);
    if (id)
        rig_build_id(rig, "[kernel.kallsyms]", id);
}

static void assert_source(struct rig *rig, uint64_t address, const char *name, bool verified)
{
    const struct dso *dso = rig_locate(rig, address).dso;
    assert_string_equal(text_string(&dso->report.source), scratch_path(rig->scratch, name));
    assert_int_equal(dso->report.verified, verified);
}

static void assert_named_from(struct rig *rig, const char *name, bool verified)
{
    assert_where(rig, TEXT + 0x104, "[kernel.kallsyms] first+0x4");
    assert_source(rig, TEXT + 0x104, name, verified);
}

static void assert_unnamed(struct rig *rig, const char *advice)
{
    assert_where(rig, TEXT + 0x104, "[kernel.kallsyms] ?");
    assert_contains(rig_advice(rig, TEXT + 0x104), advice);
}

static void the_running_kernel_needs_the_recorded_build_id(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, CORE_LINES);
    record(rig, KERNEL_ID, 0x300);
    assert_named_from(rig, "root/proc/kallsyms", true);

    record(rig, OTHER_ID, 0x300);
    assert_unnamed(rig, "--kallsyms");
    assert_contains(text_string(&rig_locate(rig, TEXT).dso->report.trail),
                    "proc/kallsyms: another kernel's: the build id differs");

    rig->search.kallsyms = scratch_path(rig->scratch, "root/proc/kallsyms");
    record(rig, OTHER_ID, 0x300);
    assert_unnamed(rig, "build id is not the recorded one");
    record(rig, KERNEL_ID, 0x300);
    assert_where(rig, TEXT + 0x104, "[kernel.kallsyms] first+0x4");
}

static void with_no_build_id_it_needs_the_recorded_size_and_release(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, CORE_LINES "ffffffff81000800 D _edata\n");
    static const struct {
        const char *release;
        uint64_t size;
        bool named;
    } cases[] = {
        {NULL, 0x300, true},
        {"6.1.0", 0x300, true},
        {"6.1.0", 0x800, true},
        {"6.1.0", 0x301, false},
        {"6.1", 0x300, false},
        {"6.1.0", 0, false},
        {"6.1.0", UINT64_MAX - TEXT, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig->search.os_release = cases[i].release;
        record(rig, NULL, cases[i].size);
        if (cases[i].named)
            assert_named_from(rig, "root/proc/kallsyms", false);
        else
            assert_unnamed(rig, "--kallsyms");
    }
}

static void it_is_not_used_where_the_recording_hides_the_kernels_address(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, "ffffffff86000000 T _text\n");
    rig_start(rig);
    rig_build_id(rig, "[kernel.kallsyms]", KERNEL_ID);
    rig_map_kernel(rig, 0, 0);
    assert_unnamed(rig, "kptr_restrict");
}

static void it_never_names_a_guest(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, CORE_LINES);
    rig->setup.machine_pid = DEFAULT_GUEST_PID;
    record(rig, NULL, 0x300);
    assert_where(rig, TEXT + 0x104, "[guest.kernel.kallsyms] ?");
}

static void the_cached_kallsyms_comes_first_unless_it_is_damaged(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, CORE_LINES);
    scratch_write_text(rig->scratch, CACHED_KALLSYMS, CORE_LINES);
    record(rig, KERNEL_ID, 0x300);
    assert_named_from(rig, CACHED_KALLSYMS, true);
    record(rig, NULL, 0x300);
    assert_named_from(rig, CACHED_KALLSYMS, false);

    static const char *const damaged[] = {ZERO_LINES, "", "ffffffff81000000 T _text\nffffffff81"};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        scratch_write_text(rig->scratch, CACHED_KALLSYMS, damaged[i]);
        record(rig, KERNEL_ID, 0x300);
        assert_named_from(rig, "root/proc/kallsyms", true);
    }
}

static void zero_addresses_name_nothing(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, ZERO_LINES);
    record(rig, KERNEL_ID, 0x300);
    assert_unnamed(rig, "kptr_restrict");

    run_kernel(rig, KERNEL_ID, CORE_LINES);
    rig->search.kallsyms = scratch_write_text(rig->scratch, "zeros", ZERO_LINES);
    record(rig, KERNEL_ID, 0x300);
    assert_unnamed(rig, "kptr_restrict");
    assert_contains(rig_warnings(rig), "zeros: The file has only zeros");
}

static void a_named_file_that_cannot_be_opened_is_an_error(void **state)
{
    struct rig *rig = *state;
    struct symbol_search *search = &rig->search;
    const char **options[] = {&search->kallsyms, &search->vmlinux, &search->kcore_dir,
                              &search->guest_kallsyms, &search->guest_modules};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        rig->setup.machine_pid = i < 3 ? HOST_PID : DEFAULT_GUEST_PID;
        *options[i] = scratch_path(rig->scratch, "missing");
        assert_false(rig_try_start(rig));
        assert_contains(rig->error.message, *options[i]);
        assert_contains(rig->error.message, "No such file");
        *options[i] = NULL;
    }
}

static void a_named_kallsyms_that_does_not_fit_draws_a_warning_even_if_never_hit(void **state)
{
    struct rig *rig = *state;
    static const char *const cases[][2] = {
        {"", "lists no symbols"},
        {"<html>\n", "lists no symbols"},
        {"ffffffff81000100 T first\n", "lacks _text"},
        {"ffffffff81000000 T _text\nffffffff81000400 T _etext\n", "seems to be another kernel's"},
        {"ffffffff81000198 T _text\n", "seems to be another kernel's"},
        {"c0300000 T _text\n", "seems to be another kernel's"},
        {CORE_LINES "oops\n?\n", "Skipped 2 lines"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_start_with_kallsyms(rig, cases[i][0]);
        rig_map_kernel(rig, TEXT, 0x300);
        assert_contains(rig_warnings(rig), cases[i][1]);
    }
}

static void a_map_that_ends_at_the_first_module_tells_no_size(void **state)
{
    struct rig *rig = *state;
    rig_start_with_kallsyms(rig, CORE_LINES);
    rig_map_kernel(rig, TEXT, MODULE - TEXT);
    rig_map(rig, "[m]", MODULE, 0x1000, 0);
    assert_string_equal(rig_warnings(rig), "");
}

static void a_vmlinux_gives_file_offsets(void **state)
{
    struct rig *rig = *state;
    rig->search.vmlinux = build_vmlinux(rig->scratch, "vmlinux", KERNEL_ID);
    record(rig, KERNEL_ID, 0x300);
    assert_named_from(rig, "vmlinux", true);
    struct location at = rig_locate(rig, TEXT + 0x204);
    uint64_t linked;
    assert_true(elf_file_address_of(at.dso->binary.code, at.address, &linked));
    assert_int_equal(linked, 0xffffffff81000204);
    assert_string_equal(rig_warnings(rig), "");

    scratch_run(rig->scratch, "objcopy --only-keep-debug vmlinux && gzip vmlinux");
    rig->search.vmlinux = scratch_path(rig->scratch, "vmlinux.gz");
    record(rig, NULL, 0x300);
    assert_named_from(rig, "vmlinux.gz", false);
}

static void a_vmlinux_of_another_build_is_never_used(void **state)
{
    struct rig *rig = *state;
    rig->search.vmlinux = build_vmlinux(rig->scratch, "root/boot/vmlinux", OTHER_ID);
    record(rig, KERNEL_ID, 0x300);
    assert_unnamed(rig, "build id differs");
    assert_contains(rig_warnings(rig), "vmlinux: The file is not the recorded kernel");

    run_kernel(rig, KERNEL_ID, CORE_LINES);
    record(rig, KERNEL_ID, 0x300);
    assert_named_from(rig, "root/proc/kallsyms", true);
}

static void a_vmlinux_is_found_by_release_or_build_id(void **state)
{
    struct rig *rig = *state;
    rig->search.os_release = "6.1.0";
    build_vmlinux(rig->scratch, "root/boot/vmlinux-6.1.0", OTHER_ID);
    static const char *const places[] = {
        "root/usr/lib/debug/boot/vmlinux-6.1.0",
        "cache/.build-id/11/11111111111111111111111111111111111111/elf",
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        build_vmlinux(rig->scratch, places[i], KERNEL_ID);
        rig_start(rig);
        rig_build_id(rig, "/build/vmlinux", KERNEL_ID);
        rig_map_kernel(rig, TEXT, 0x300);
        assert_named_from(rig, places[i], true);
    }
}

static void record_module(struct rig *rig, const char *path, const char *id)
{
    record(rig, KERNEL_ID, 0x300);
    if (id)
        rig_build_id(rig, path, id);
    rig_map(rig, path, MODULE, 0x8000, 0);
}

static void a_module_is_named_from_its_file_however_it_is_packed(void **state)
{
    struct rig *rig = *state;
    rig->search.symfs = scratch_path(rig->scratch, "symfs");
    build_module(rig->scratch, "symfs/m.ko", MODULE_ID);
    scratch_run(rig->scratch, "cd symfs && gzip -k m.ko && xz -k m.ko && zstd -q m.ko");
    static const char *const paths[] = {"/m.ko", "/m.ko.gz", "/m.ko.xz", "/m.ko.zst"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        record_module(rig, paths[i], MODULE_ID);
        assert_where(rig, MODULE + 0x44, "[m] worker+0x4");
        assert_where(rig, MODULE + 0x70, "[m] ?");
        assert_where(rig, MODULE + 0x84, "[m] rarely+0x4");
        assert_where(rig, MODULE + 0x100, "[m] ?");
        assert_true(rig_locate(rig, MODULE).dso->report.verified);
    }
    record_module(rig, "/m.ko", NULL);
    assert_source(rig, MODULE, "symfs/m.ko", false);
    record_module(rig, "/m.ko", OTHER_ID);
    assert_where(rig, MODULE + 0x44, "[m] ?");
}

static void build_module_with_plt(struct rig *rig, const char *order)
{
    build_module(rig->scratch, "symfs/m.ko", MODULE_ID);
    scratch_run(rig->scratch,
                "echo 'SECTIONS { %s }' >order && ld -r -T order --build-id=0x" MODULE_ID
                " module.o -o symfs/m.ko",
                order);
    record_module(rig, "/m.ko", MODULE_ID);
}

#define PLT ".plt 0 : { BYTE(0) } "
#define CODE(name) name " 0 : { *(" name ") } "

static void a_module_whose_layout_is_unknown_gives_way_to_kallsyms(void **state)
{
    struct rig *rig = *state;
    rig->search.symfs = scratch_path(rig->scratch, "symfs");
    build_module_with_plt(rig, PLT CODE(".text") CODE(".text.unlikely"));
    assert_where(rig, MODULE + 0x44, "[m] ?");
    assert_contains(rig_advice(rig, MODULE), "such as .plt");
    build_module_with_plt(rig, CODE(".text") PLT CODE(".text.unlikely"));
    assert_where(rig, MODULE + 0x44, "[m] worker+0x4");
    assert_where(rig, MODULE + 0x84, "[m] ?");

    rig->search.want_debug_info = true; // which puts the file first
    rig->search.kallsyms = scratch_write_text(rig->scratch, "kallsyms",
                                              CORE_LINES "ffffffffc0010000 t opener\t[m]\n"
                                                         "ffffffffc0010200 t rarely\t[m]\n");
    build_module_with_plt(rig, PLT CODE(".text") CODE(".text.unlikely"));
    assert_where(rig, MODULE + 0x204, "[m] rarely+0x4");
    assert_source(rig, MODULE, "kallsyms", false);
    build_module_with_plt(rig, CODE(".text") PLT CODE(".text.unlikely"));
    assert_where(rig, MODULE + 0x204, "[m] rarely+0x4");
    build_module_with_plt(rig, CODE(".text") CODE(".text.unlikely") PLT);
    assert_source(rig, MODULE, "symfs/m.ko", true);
}

static void a_module_is_taken_from_the_boot_that_has_it_in_its_place(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, CORE_LINES "ffffffffc0010000 t now\t[m]\n");
    scratch_write_text(rig->scratch, CACHED_KALLSYMS, CORE_LINES "ffffffffc0020000 t then\t[m]\n");
    record_module(rig, "[m]", NULL);
    assert_where(rig, MODULE, "[m] now+0x0");
    record(rig, KERNEL_ID, 0x300);
    rig_map(rig, "[m]", 0xffffffffc0020000, 0x1000, 0);
    assert_where(rig, 0xffffffffc0020000, "[m] then+0x0");
}

static void a_module_that_was_rebuilt_since_is_not_named(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, CORE_LINES "ffffffffc0010000 t now\t[m]\n");
    write_build_id_note(rig->scratch, "root/sys/module/m/notes/.note.gnu.build-id", MODULE_ID);
    record_module(rig, "/lib/m.ko", MODULE_ID);
    assert_source(rig, MODULE, "root/proc/kallsyms", true);
    record_module(rig, "/lib/m.ko", OTHER_ID);
    assert_where(rig, MODULE, "[m] ?");
}

static void programs_that_run_now_say_nothing_of_the_recording(void **state)
{
    struct rig *rig = *state;
    run_kernel(rig, KERNEL_ID, "ffffffff86000000 T _text\nffffffffc0010000 t later\t[bpf]\n");
    record(rig, KERNEL_ID, 0x300);
    assert_where(rig, TEXT, "[kernel.kallsyms] _text+0x0");
    assert_where(rig, MODULE, "nowhere");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(the_running_kernel_needs_the_recorded_build_id),
        rig_test(with_no_build_id_it_needs_the_recorded_size_and_release),
        rig_test(it_is_not_used_where_the_recording_hides_the_kernels_address),
        rig_test(it_never_names_a_guest),
        rig_test(the_cached_kallsyms_comes_first_unless_it_is_damaged),
        rig_test(zero_addresses_name_nothing),
        rig_test(a_named_file_that_cannot_be_opened_is_an_error),
        rig_test(a_named_kallsyms_that_does_not_fit_draws_a_warning_even_if_never_hit),
        rig_test(a_map_that_ends_at_the_first_module_tells_no_size),
        rig_test(a_vmlinux_gives_file_offsets),
        rig_test(a_vmlinux_of_another_build_is_never_used),
        rig_test(a_vmlinux_is_found_by_release_or_build_id),
        rig_test(a_module_is_named_from_its_file_however_it_is_packed),
        rig_test(a_module_whose_layout_is_unknown_gives_way_to_kallsyms),
        rig_test(a_module_is_taken_from_the_boot_that_has_it_in_its_place),
        rig_test(a_module_that_was_rebuilt_since_is_not_named),
        rig_test(programs_that_run_now_say_nothing_of_the_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
