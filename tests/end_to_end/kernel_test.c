// Kernel names through the command and its options.
#include "support/kernel_rig.h"
#include "support/recording_builder.h"

#define TEXT 0xffffffff86000000
#define MODULE 0xffffffffc0010000
#define PROGRAM 0xffffffffc0002000

#define KALLSYMS                                                                      \
    "ffffffff86000000 T _text\nffffffff86000100 T first\nffffffff86000300 T _etext\n" \
    "ffffffffc0010000 t opener\t[m]\n"

static void sample_at(struct builder *b, uint16_t mode, int32_t pid, uint64_t time, uint64_t ip)
{
    add_sample(b, .mode = mode, .pid = pid, .time = time, .ip = ip,
               .chain = WORDS(mode == PERF_RECORD_MISC_KERNEL ? PERF_CONTEXT_KERNEL
                                                              : PERF_CONTEXT_GUEST_KERNEL,
                              ip));
}

// A sample each in the core, in a module, and in two BPF programs that share an address.
static void record_other_kernel(struct scratch *scratch, const char *name, unsigned form)
{
    const uint16_t mode = PERF_RECORD_MISC_KERNEL;
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_build_id(b, .mode = mode, .path = "[kernel.kallsyms]", .id = KERNEL_ID);
    add_mmap(b, .mode = mode, .pid = -1, .start = TEXT, .size = 0x300, .offset = TEXT,
             .path = "[kernel.kallsyms]_text", .old_form = true);
    add_mmap(b, .mode = mode, .pid = -1, .start = MODULE, .size = 0x4000, .path = "/lib/m.ko.xz",
             .old_form = true);
    sample_at(b, mode, 7, 10, TEXT + 0x104);
    sample_at(b, mode, 7, 20, MODULE + 4);
    add_ksymbol(b, .mode = mode, .time = 30, .address = PROGRAM, .size = 64, .name = "bpf_a");
    sample_at(b, mode, 7, 40, PROGRAM + 8);
    add_ksymbol(b, .mode = mode, .time = 50, .address = PROGRAM, .size = 64, .name = "bpf_a",
                .unregister = true);
    add_ksymbol(b, .mode = mode, .time = 60, .address = PROGRAM, .size = 64, .name = "bpf_b");
    sample_at(b, mode, 7, 70, PROGRAM + 8);
    builder_save(b, scratch_path(scratch, name), form);
    builder_destroy(b);
}

// Each sample's DSO and function, which its call path must share.
static const char *names(struct scratch *scratch)
{
    return scratch_query(scratch, "out.db",
                         "SELECT d.short_name, y.name FROM samples s JOIN call_paths p "
                         "ON p.id = s.call_path_id AND p.symbol_id = s.symbol_id "
                         "JOIN symbols y ON y.id = s.symbol_id JOIN dsos d ON d.id = s.dso_id "
                         "WHERE s.id > 0 ORDER BY s.id");
}

#define PROGRAMS "bpf_a|bpf_a\nbpf_b|bpf_b"
#define ALL_NAMED "[kernel.kallsyms]|first\n[m]|opener\n" PROGRAMS
#define NONE_NAMED "[kernel.kallsyms]|unknown\n[m]|unknown\n" PROGRAMS

static void another_kernel_is_not_named_from_this_one(void **state)
{
    struct scratch *scratch = *state;
    static const unsigned forms[] = {SAVE_FILE, SAVE_PIPE};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        record_other_kernel(scratch, "perf.data", forms[i]);
        assert_contains(scratch_run(scratch, "cpexport -f perf.data out.db 2>&1"), "--kallsyms");
        assert_string_equal(names(scratch), NONE_NAMED);
    }
}

static void kallsyms_may_come_through_a_pipe(void **state)
{
    struct scratch *scratch = *state;
    record_other_kernel(scratch, "perf.data", SAVE_FILE);
    scratch_write_text(scratch, "kallsyms", KALLSYMS);
    assert_string_equal(
        scratch_run(scratch,
                    "cat kallsyms | cpexport -q --kallsyms /dev/stdin perf.data out.db 2>&1"),
        "");
    assert_string_equal(names(scratch), ALL_NAMED);
}

static void a_kallsyms_of_zeros_names_nothing(void **state)
{
    struct scratch *scratch = *state;
    record_other_kernel(scratch, "perf.data", SAVE_FILE);
    scratch_write_text(scratch, "kallsyms", KALLSYMS);
    assert_contains(scratch_run(scratch, "sed -i 's/^[0-9a-f]*/0000000000000000/' kallsyms && "
                                         "cpexport -q --kallsyms kallsyms perf.data out.db 2>&1"),
                    "kptr_restrict");
    assert_string_equal(names(scratch), NONE_NAMED);
}

static void a_file_that_is_no_vmlinux_is_an_error(void **state)
{
    struct scratch *scratch = *state;
    record_other_kernel(scratch, "perf.data", SAVE_FILE);
    struct outcome outcome =
        scratch_expect(scratch, 1, "cpexport --vmlinux perf.data perf.data out.db");
    assert_contains(outcome.err, "perf.data: Not an ELF file");
    scratch_run(scratch, "test ! -e out.db");
}

static void a_kcore_folder_is_recorded_or_named(void **state)
{
    struct scratch *scratch = *state;
    static const struct elf_segment segments[] = {
        {.address = TEXT, .offset = 0x1000, .file_size = 0x1000},
        {.address = 0xffffffffc0000000, .offset = 0x2000, .file_size = 0x20000},
    };
    record_other_kernel(scratch, "perf.data", SAVE_FILE);
    record_other_kernel(scratch, "folder", SAVE_DIRECTORY);
    write_kcore(scratch, "folder/kcore_dir/kcore", segments, COUNT_OF(segments));
    scratch_write_text(scratch, "folder/kcore_dir/kallsyms", KALLSYMS);
    static const char *const inputs[] = {"folder", "--kcore folder/kcore_dir perf.data"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        scratch_run(scratch, "cpexport -f %s out.db", inputs[i]);
        assert_string_equal(names(scratch), ALL_NAMED);
        assert_int_equal(scratch_query_number(scratch, "out.db",
                                              "SELECT sym_start FROM symbols WHERE name = 'first'"),
                         TEXT + 0x100);
    }
}

static void vmlinux_and_packed_modules_give_lines(void **state)
{
    struct scratch *scratch = *state;
    record_other_kernel(scratch, "perf.data", SAVE_FILE);
    build_vmlinux(scratch, "vmlinux", KERNEL_ID);
    scratch_write_text(scratch, "m.c", "\n\nint opener(int *p) { return *p * 1000 + 7; }\n");
    scratch_run(
        scratch,
        "mkdir -p root/lib && gcc -g -O0 -c m.c && xz < m.o > root/lib/m.ko.xz && "
        "cat vmlinux | cpexport --lines --vmlinux /dev/stdin --symfs root perf.data out.db");
    assert_string_equal(names(scratch), ALL_NAMED);
    assert_string_equal(scratch_query(scratch, "out.db",
                                      "SELECT replace(file, '%s/', ''), line FROM call_path_lines "
                                      "WHERE line > 0 ORDER BY id",
                                      scratch->folder),
                        "kernel.c|2\nm.c|3");
}

static void each_guest_has_its_own_kernel(void **state)
{
    struct scratch *scratch = *state;
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    sample_at(b, PERF_RECORD_MISC_GUEST_KERNEL, 77, 10, TEXT + 0x104);
    sample_at(b, PERF_RECORD_MISC_GUEST_KERNEL, 78, 20, TEXT + 0x104);
    sample_at(b, PERF_RECORD_MISC_GUEST_KERNEL, 78, 30, MODULE + 0x3000);
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_write_text(scratch, "guests/77/proc/kallsyms", "ffffffff86000100 T mounted\n");
    scratch_write_text(scratch, "kallsyms", KALLSYMS);
    scratch_write_text(scratch, "modules", "m 16384 0 - Live 0xffffffffc0010000\n");
    scratch_run(scratch, "cpexport --guestmount guests --guestkallsyms kallsyms "
                         "--guestmodules modules perf.data out.db");
    assert_string_equal(names(scratch), "[guest.kernel.kallsyms.77]|mounted\n"
                                        "[guest.kernel.kallsyms]|first\n[m]|unknown");

    assert_contains(scratch_run(scratch,
                                "cp -r guests/77 guests/78 && cpexport -f --guestmount guests "
                                "--guestkallsyms kallsyms perf.data out.db 2>&1"),
                    "kallsyms: The file was not used");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(another_kernel_is_not_named_from_this_one),
        scratch_test(kallsyms_may_come_through_a_pipe),
        scratch_test(a_kallsyms_of_zeros_names_nothing),
        scratch_test(a_file_that_is_no_vmlinux_is_an_error),
        scratch_test(a_kcore_folder_is_recorded_or_named),
        scratch_test(vmlinux_and_packed_modules_give_lines),
        scratch_test(each_guest_has_its_own_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
