// Which DSO and function an address belongs to, given a kallsyms that the user named.
#include "support/kernel_rig.h"

#include <stdio.h>

#define TEXT 0xffffffff81000000
#define MODULE 0xffffffffc0010000
#define PROGRAM 0xffffffffc0002000

#define CORE_LINES                                            \
    "ffffffff81000000 T _text\nffffffff81000100 T schedule\n" \
    "ffffffff81000200 t idle\nffffffff81000300 T _etext\n"
#define MODULE_LINES "ffffffffc0010080 t read\t[my_fs]\nffffffffc0010000 t open\t[my_fs]\n"

// As on 32-bit Arm, where modules lie below the kernel.
#define ARM_LINES                                                          \
    "bf000000 t $a\t[ecb]\nbf000000 t encrypt\t[ecb]\nc0300000 T _stext\n" \
    "c0300040 T schedule\nc0300100 D _etext\n"

static void start_x86(struct rig *rig, const char *kallsyms)
{
    rig_start_with_kallsyms(rig, kallsyms);
    rig_map_kernel(rig, TEXT, 0x300);
    rig_map(rig, "/lib/modules/my-fs.ko.zst", MODULE, 0x4000, 0);
}

static void symbols_have_recorded_addresses_or_count_from_their_module(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES MODULE_LINES);
    assert_where(rig, TEXT + 0x1ff, "[kernel.kallsyms] schedule+0xff");
    assert_int_equal(rig_locate(rig, TEXT + 0x1ff).symbol->start, TEXT + 0x100);
    assert_where(rig, MODULE + 0x84, "[my_fs] read+0x4");
    struct location at = rig_locate(rig, MODULE + 0x84);
    assert_int_equal(at.symbol->start, 0x80);
    assert_string_equal(at.dso->long_name, "/lib/modules/my-fs.ko.zst");
    assert_string_equal(rig_warnings(rig), "");
}

static void the_gap_before_the_modules_is_nobodys(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES MODULE_LINES);
    assert_where(rig, TEXT + 0x1fff, "[kernel.kallsyms] _etext+0x1cff");
    assert_where(rig, TEXT + 0x2000, "nowhere");
    assert_where(rig, MODULE + 0x2000, "[my_fs] ?");
}

static void a_page_aligned_program_at_the_end_of_kallsyms_is_found(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES MODULE_LINES "ffffffffc0020000 t bpf_prog_1\t[bpf]\n");
    assert_where(rig, 0xffffffffc0020fff, "bpf_prog_1 bpf_prog_1+0xfff");
    assert_where(rig, 0xffffffffc0021000, "nowhere");
}

static void kaslr_moves_the_core_either_way(void **state)
{
    struct rig *rig = *state;
    static const uint64_t places[] = {0xffffffffa3400000, 0xffffffff80200000};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        rig_start_with_kallsyms(rig, CORE_LINES MODULE_LINES);
        rig_map_kernel(rig, places[i], 0x300);
        rig_map(rig, "[my_fs]", MODULE, 0x4000, 0);
        assert_where(rig, places[i] + 0x208, "[kernel.kallsyms] idle+0x8");
        assert_int_equal(rig_locate(rig, places[i] + 0x208).symbol->start, places[i] + 0x200);
        assert_where(rig, TEXT + 0x208, "nowhere");
        assert_where(rig, MODULE + 8, "[my_fs] open+0x8");
    }
}

static void kaslr_does_not_wrap_a_symbol_around(void **state)
{
    struct rig *rig = *state;
    rig_start_with_kallsyms(rig, CORE_LINES "ffffffffff600000 T vgettimeofday\n");
    rig_map_kernel(rig, TEXT + 0x1000000, 0x300);
    assert_where(rig, 0x600000, "nowhere");
    assert_where(rig, TEXT + 0x1000100, "[kernel.kallsyms] schedule+0x0");
}

static void assert_arm_layout(struct rig *rig, const char *in_core)
{
    assert_where(rig, 0xbf000010, "[ecb] encrypt+0x10");
    assert_where(rig, 0xc0300044, in_core);
    assert_where(rig, 0x8000, "nowhere");
    assert_where(rig, 0xbf800000, "nowhere");
    assert_where(rig, 0xc02fffff, "nowhere");
    assert_where(rig, 0xffff0000, "nowhere");
    assert_string_equal(rig_warnings(rig), "");
}

static void modules_may_lie_below_the_kernel(void **state)
{
    struct rig *rig = *state;
    static const uint64_t starts[] = {0xc0300000, 0};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        rig_start_with_kallsyms(rig, ARM_LINES);
        rig_map(rig, "[kernel.kallsyms]_stext", starts[i], UINT64_MAX - starts[i], 0xc0300000);
        rig_map(rig, "/lib/ecb.ko", 0xbf000000, 0x4000, 0);
        assert_arm_layout(rig, "[kernel.kallsyms] schedule+0x4");
    }
}

static void modules_may_lie_below_a_guests_kernel_that_has_no_records(void **state)
{
    struct rig *rig = *state;
    rig->setup.machine_pid = DEFAULT_GUEST_PID;
    rig_start_with_kallsyms(rig, ARM_LINES);
    assert_arm_layout(rig, "[guest.kernel.kallsyms] schedule+0x4");

    rig->search.guest_modules =
        scratch_write_text(rig->scratch, "modules", "ecb 16384 0 - Live 0xbf000000\n");
    rig_start(rig);
    assert_where(rig, 0xbf003fff, "[ecb] ?");
    assert_arm_layout(rig, "[guest.kernel.kallsyms] schedule+0x4");
}

static void a_mounted_guest_has_its_own_files(void **state)
{
    struct rig *rig = *state;
    scratch_write_text(rig->scratch, "guests/77/proc/kallsyms", ARM_LINES);
    scratch_write_text(rig->scratch, "guests/77/proc/modules", "ecb 16384 0 - Live 0xbf000000\n");
    rig->search.kallsyms = scratch_write_text(rig->scratch, "host", CORE_LINES);
    rig->setup.machine_pid = 77;
    rig->setup.root = scratch_path(rig->scratch, "guests/77");
    rig_start(rig);
    assert_int_equal(rig_locate(rig, 0xbf000000).dso->machine_pid, 77);
    assert_arm_layout(rig, "[guest.kernel.kallsyms.77] schedule+0x4");

    rig->setup.root = scratch_path(rig->scratch, "guests/78");
    rig_start(rig);
    assert_contains(rig_advice(rig, 0xc0300044), "--guestkallsyms");
    assert_contains(rig_warnings(rig), "kallsyms: The file cannot be read: No such file");
}

static void a_module_listed_at_another_address_is_not_misnamed(void **state)
{
    struct rig *rig = *state;
    static const uint64_t places[] = {MODULE - 0x4000, MODULE + 0x1000, MODULE + 0x100000};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        rig_start_with_kallsyms(rig, CORE_LINES MODULE_LINES "ffffffffc0200000 t f\t[late]\n");
        rig_map_kernel(rig, TEXT, 0x300);
        rig_map(rig, "[my_fs]", places[i], 0x4000, 0);
        for (uint64_t offset = 0; offset < 0x4000; offset += 0x800)
            assert_where(rig, places[i] + offset, "[my_fs] ?");
        assert_contains(rig_advice(rig, places[i]), "--kallsyms");
        assert_where(rig, 0xffffffffc0200000, "nowhere");
    }
}

static void a_module_is_not_named_after_the_one_listed_in_its_place(void **state)
{
    struct rig *rig = *state;
    rig_start_with_kallsyms(rig, CORE_LINES MODULE_LINES);
    rig_map_kernel(rig, TEXT, 0x300);
    rig_map(rig, "[other]", MODULE, 0x4000, 0);
    assert_where(rig, MODULE + 4, "[other] ?");
}

static void programs_come_and_go_and_share_an_address(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES MODULE_LINES "ffffffffc0002004 t bpf_prog_new\t[bpf]\n");
    rig_load_program(rig, "bpf_prog_old", PROGRAM + 8, 0x100);
    assert_where(rig, PROGRAM + 0x107, "bpf_prog_old bpf_prog_old+0xff");
    struct location old = rig_locate(rig, PROGRAM + 8);
    assert_int_equal(old.symbol->start, 0);
    assert_int_equal(old.symbol->end, 0x100);

    rig_unload_program(rig, PROGRAM + 8);
    assert_where(rig, PROGRAM + 0x10, "nowhere");
    rig_load_program(rig, "bpf_prog_new", PROGRAM + 4, 0x20);
    assert_where(rig, PROGRAM + 0x10, "bpf_prog_new bpf_prog_new+0xc");
    assert_where(rig, PROGRAM + 0x24, "nowhere");

    rig_load_program(rig, "bpf_prog_old", PROGRAM + 0x800, 0x100);
    assert_ptr_equal(rig_locate(rig, PROGRAM + 0x800).symbol, old.symbol);
}

static void a_program_inside_another_map_gives_its_place_back(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES MODULE_LINES);
    static const uint64_t places[] = {TEXT + 0x110, MODULE + 0x10};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *before = rig_where(rig, places[i]), *after = rig_where(rig, places[i] + 0x10);
        rig_load_program(rig, "trampoline", places[i], 0x10);
        assert_where(rig, places[i], "trampoline trampoline+0x0");
        assert_where(rig, places[i] + 0x10, after);
        for (int times = 0; times < 2; times++) {
            rig_unload_program(rig, places[i]);
            assert_where(rig, places[i], before);
        }
    }
}

static void tens_of_thousands_of_programs_keep_their_names(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES);
    enum {
        COUNT = 50000
    };
    char name[32];
    for (unsigned i = 0; i < 2 * COUNT; i++) {
        snprintf(name, sizeof name, "p%u", i);
        if (i >= COUNT)
            rig_unload_program(rig, PROGRAM + 64 * (i % COUNT));
        rig_load_program(rig, name, PROGRAM + 64 * (i % COUNT), 64);
    }
    for (unsigned i = 0; i < COUNT; i++) {
        snprintf(name, sizeof name, "p%u", COUNT + i);
        assert_string_equal(rig_locate(rig, PROGRAM + 64 * i + 63).symbol->name, name);
    }
}

static void start_with_kcore(struct rig *rig, uint64_t text)
{
    static const struct elf_segment segments[] = {
        {.address = TEXT, .offset = 0x1000, .file_size = 0x1000},
        {.address = 0xffffffffc0000000, .offset = 0x2000, .file_size = 0x20000},
    };
    write_kcore(rig->scratch, "kcore_dir/kcore", segments, COUNT_OF(segments));
    scratch_write_text(rig->scratch, "kcore_dir/kallsyms",
                       CORE_LINES "ffffffff81008000 T not_in_kcore\n" MODULE_LINES);
    scratch_write_text(rig->scratch, "kcore_dir/modules",
                       "my_fs 16384 0 - Live 0xffffffffc0010000");
    rig->search.recorded_kcore_dir = scratch_path(rig->scratch, "kcore_dir");
    rig_start(rig);
    rig_map_kernel(rig, text, 0x300);
}

static void assert_in_kcore(struct rig *rig, uint64_t address, uint64_t offset)
{
    assert_where(rig, address, "[kernel.kallsyms] ?");
    assert_int_equal(rig_locate(rig, address).address, offset);
}

static void kcore_is_merged_around_modules_and_programs(void **state)
{
    struct rig *rig = *state;
    start_with_kcore(rig, TEXT);
    rig_load_program(rig, "bpf_prog_1", PROGRAM, 0x100);
    assert_where(rig, TEXT + 0x104, "[kernel.kallsyms] schedule+0x4");
    assert_where(rig, TEXT + 0x8000, "[kernel.kallsyms] not_in_kcore+0x0");

    assert_in_kcore(rig, PROGRAM - 1, 0x3fff);
    assert_where(rig, PROGRAM, "bpf_prog_1 bpf_prog_1+0x0");
    assert_where(rig, PROGRAM + 0xff, "bpf_prog_1 bpf_prog_1+0xff");
    assert_in_kcore(rig, PROGRAM + 0x100, 0x4100);

    assert_in_kcore(rig, MODULE - 1, 0x11fff);
    assert_where(rig, MODULE, "[my_fs] open+0x0");
    assert_where(rig, MODULE + 0x3fff, "[my_fs] ?");
    assert_in_kcore(rig, MODULE + 0x4000, 0x16000);
    assert_where(rig, 0xffffffffc0020000, "nowhere");

    rig_unload_program(rig, PROGRAM);
    assert_in_kcore(rig, PROGRAM, 0x4000);
    rig_load_program(rig, "bpf_prog_2", PROGRAM + 4, 0x100);
    assert_where(rig, PROGRAM + 8, "bpf_prog_2 bpf_prog_2+0x4");
    assert_string_equal(rig_warnings(rig), "");
}

static void a_kcore_of_another_boot_gives_only_its_kallsyms(void **state)
{
    struct rig *rig = *state;
    start_with_kcore(rig, TEXT + 0x200000);
    assert_where(rig, TEXT + 0x200104, "[kernel.kallsyms] schedule+0x4");
    assert_where(rig, MODULE, "nowhere");
    assert_contains(rig_warnings(rig), "kcore: The file is from another boot");
}

static void an_entry_trampoline_is_an_alias_of_the_kernels_text(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES "fffffe0000006000 t __entry_SYSCALL_64_trampoline\n");
    rig_map(rig, "__entry_SYSCALL_64_trampoline", 0xfffffe0000006000, 0x100, TEXT + 0x200);
    rig_map(rig, "__entry_SYSCALL_64_trampoline", 0x5000, 0x100, 0x5000);
    assert_where(rig, 0xfffffe0000006010, "[kernel.kallsyms] idle+0x10");
    assert_ptr_equal(rig_locate(rig, 0xfffffe0000006010).symbol,
                     rig_locate(rig, TEXT + 0x210).symbol);
    assert_where(rig, 0x5000, "nowhere");
}

static void without_names_the_recorded_extent_holds(void **state)
{
    struct rig *rig = *state;
    rig_start(rig);
    rig_map(rig, "[my_fs]", MODULE, 0x4000, 0);
    rig_map(rig, "[kernel.kallsyms]_stext", 0x15600000, UINT64_MAX, TEXT);
    assert_where(rig, 0x155fffff, "nowhere");
    assert_where(rig, TEXT, "[kernel.kallsyms] ?");
    assert_where(rig, MODULE, "[my_fs] ?");
    assert_where(rig, MODULE + 0x4000, "[kernel.kallsyms] ?");
}

static void a_recording_that_hides_the_kernel_takes_kallsyms_as_it_is(void **state)
{
    struct rig *rig = *state;
    for (int has_record = 0; has_record < 2; has_record++) {
        rig_start_with_kallsyms(rig, CORE_LINES MODULE_LINES);
        if (has_record)
            rig_map_kernel(rig, 0, 0);
        assert_where(rig, TEXT + 0x100, "[kernel.kallsyms] schedule+0x0");
        assert_where(rig, MODULE + 0x90, "[my_fs] read+0x10");
    }
}

static void a_program_that_only_kallsyms_lists_can_be_unloaded(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES "ffffffffc0002000 t bpf_prog_1\t[bpf]\n");
    assert_where(rig, PROGRAM + 8, "bpf_prog_1 bpf_prog_1+0x8");
    struct kernel_symbol_change change = {.address = PROGRAM, .size = 0x40, .unregister = true};
    assert_ok(kernel_change_symbol(rig->kernel, &change, &rig->error), rig->error);
    assert_where(rig, PROGRAM + 8, "nowhere");
}

static void a_module_whose_first_page_is_not_listed_is_named_with_a_warning(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES "ffffffffc0012000 t late\t[my_fs]\n");
    assert_where(rig, MODULE + 0x2004, "[my_fs] late+0x4");
    assert_contains(rig_warnings(rig), "first page of [my_fs]");

    // Another module shows that the file is from another boot.
    start_x86(rig, CORE_LINES "ffffffffc0012000 t late\t[my_fs]\nffffffffc0020000 t f\t[m]\n");
    rig_map(rig, "[m]", MODULE + 0x4000, 0x1000, 0);
    assert_where(rig, MODULE + 0x2004, "[my_fs] ?");
}

static void a_listed_program_reaches_to_the_next_but_not_up_to_a_module(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, CORE_LINES "ffffffffc0002000 t a\t[bpf]\nffffffffc0005000 t b\t[bpf]\n"
                              "ffffffffc0020000 t c\t[bpf]\n");
    assert_where(rig, PROGRAM + 0x2fff, "a a+0x2fff");
    assert_where(rig, PROGRAM + 0x3fff, "b b+0xfff");
    assert_where(rig, PROGRAM + 0x4000, "nowhere");
}

static void a_kallsyms_that_starts_at_the_recorded_address_needs_no_text_symbol(void **state)
{
    struct rig *rig = *state;
    start_x86(rig, "ffffffff81000000 T _stext\nffffffff81000100 T schedule\n");
    assert_where(rig, TEXT + 0x104, "[kernel.kallsyms] schedule+0x4");
    assert_string_equal(rig_warnings(rig), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(symbols_have_recorded_addresses_or_count_from_their_module),
        rig_test(the_gap_before_the_modules_is_nobodys),
        rig_test(a_page_aligned_program_at_the_end_of_kallsyms_is_found),
        rig_test(kaslr_moves_the_core_either_way),
        rig_test(kaslr_does_not_wrap_a_symbol_around),
        rig_test(modules_may_lie_below_the_kernel),
        rig_test(modules_may_lie_below_a_guests_kernel_that_has_no_records),
        rig_test(a_mounted_guest_has_its_own_files),
        rig_test(a_module_listed_at_another_address_is_not_misnamed),
        rig_test(a_module_is_not_named_after_the_one_listed_in_its_place),
        rig_test(programs_come_and_go_and_share_an_address),
        rig_test(a_program_inside_another_map_gives_its_place_back),
        rig_test(tens_of_thousands_of_programs_keep_their_names),
        rig_test(kcore_is_merged_around_modules_and_programs),
        rig_test(a_kcore_of_another_boot_gives_only_its_kallsyms),
        rig_test(an_entry_trampoline_is_an_alias_of_the_kernels_text),
        rig_test(without_names_the_recorded_extent_holds),
        rig_test(a_recording_that_hides_the_kernel_takes_kallsyms_as_it_is),
        rig_test(a_program_that_only_kallsyms_lists_can_be_unloaded),
        rig_test(a_module_whose_first_page_is_not_listed_is_named_with_a_warning),
        rig_test(a_listed_program_reaches_to_the_next_but_not_up_to_a_module),
        rig_test(a_kallsyms_that_starts_at_the_recorded_address_needs_no_text_symbol),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
