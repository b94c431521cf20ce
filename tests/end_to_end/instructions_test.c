// The table `instructions`: each source of code, and what is told where there is none.
#include "support/coded_recording.h"
#include "support/kernel_rig.h"

#define TEXT 0xffffffff81000000
#define MODULE 0xffffffffc0000000
#define KERNEL_MODE .mode = PERF_RECORD_MISC_KERNEL
#define UNMATCHED_SAMPLES                                                                   \
    "SELECT count(*) FROM samples WHERE symbol_id IN (SELECT symbol_id FROM instructions) " \
    "AND (symbol_id, sym_offset) NOT IN (SELECT symbol_id, sym_offset FROM instructions)"

static void assemble(struct scratch *scratch, const char *body)
{
    scratch_write_text(
        scratch, "app.s",
        arena_format(&scratch->strings,
                     ".type other,@function; other: nop; ret; .size other,2\n"
                     ".type f,@function; f: .cfi_startproc\n%s\n"
                     ".cfi_endproc; .size f,.-f\n"
                     ".data; .type counter,@object; counter: .long 0; .size counter,4\n",
                     body));
    scratch_run(scratch, "gcc -shared -nostdlib -Wl,--build-id app.s -o app");
}

static void export_at(struct scratch *scratch, struct word_list offsets)
{
    struct builder *b = coded_start(scratch, "app", "x86_64", NULL);
    for (size_t i = 0; i < offsets.count; i++)
        add_sample(b, .pid = CODED_PID,
                   .ip = coded_address(scratch, "app", "f") + offsets.items[i]);
    coded_export(scratch, b, "");
}

static const char *causes(struct scratch *scratch)
{
    return scratch_query(scratch, "out.db",
                         "SELECT count, message FROM diagnostics WHERE kind = 'no_code'");
}

static void targets_have_names(void **state)
{
    assemble(*state, "1: call other; call puts@plt; call *free@GOTPCREL(%rip); incl counter(%rip);"
                     "jne 1b; jmp other+1; jmp *%rax; ret");
    export_at(*state, WORDS(0));
    assert_contains(coded_listing(*state, "f"), "0 call other; 5 call puts@plt; a call qword ptr");
    assert_contains(coded_listing(*state, "f"), "]  # free; 10 inc dword ptr [rip+0x");
    assert_contains(coded_listing(*state, "f"),
                    "]  # counter; 16 jnz +0x0; 18 jmp other+0x1; 1a jmp rax; 1c ret");
    assert_string_equal(scratch_query(*state, "out.db",
                                      "SELECT group_concat(printf('%%s%%s', flow, target_offset)) "
                                      "FROM instructions"),
                        "call,call,call,,branch0,jump,indirect,return");
    assert_string_equal(coded_listing(*state, "other"), ""); // no sample fell there
}

static void undecodable_bytes_move_no_sample(void **state)
{
    // 0x06 is invalid. 0xb8 would swallow the four bytes after it, had no sample fallen there.
    assemble(*state, ".byte 0x06, 0xb8; nop; nop; nop; nop; ret; .byte 0xe8");
    export_at(*state, WORDS(3, 6));
    assert_string_equal(
        coded_listing(*state, "f"),
        "0 .byte 0x06; 1 .byte 0xb8, 0x90; 3 nop; 4 nop; 5 nop; 6 ret; 7 .byte 0xe8");
}

static void decoding_resumes_where_a_jump_over_data_lands(void **state)
{
    assemble(*state, "jmp 1f; .byte 0xb8; 1: nop; nop; nop; nop; ret");
    export_at(*state, WORDS(0));
    assert_string_equal(coded_listing(*state, "f"),
                        "0 jmp +0x3; 2 .byte 0xb8; 3 nop; 4 nop; 5 nop; 6 nop; 7 ret");
}

static void an_unwind_entry_bounds_a_stripped_function(void **state)
{
    assemble(*state, "pause; ret");
    uint64_t bounded = coded_address(*state, "app", "f");
    uint64_t unbounded = coded_address(*state, "app", "other");
    scratch_run(*state, "strip app");
    struct builder *b = coded_start(*state, "app", "x86_64", NULL);
    add_sample(b, .pid = CODED_PID, .ip = bounded + 2);
    add_sample(b, .pid = CODED_PID, .ip = unbounded);
    coded_export(*state, b, "");
    assert_string_equal(coded_listing(*state, "unknown"), "0 pause; 2 ret");
    assert_contains(causes(*state), "1|Neither a symbol nor an unwind entry");
}

static void another_build_gives_no_code(void **state)
{
    assemble(*state, "ret");
    export_at(*state, WORDS(0));
    scratch_run(*state, "mkdir debug && objcopy --only-keep-debug app debug/app.debug");
    assemble(*state, "int3");
    scratch_run(*state, "cpexport -qf --annotate --debug-dir debug perf.data out.db");
    assert_int_equal(scratch_query_number(*state, "out.db", "SELECT count(*) FROM instructions"),
                     0);
    assert_contains(causes(*state), "1|The file that ran was not found");
}

static struct builder *start_kernel(void)
{
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_build_id(b, .path = "[kernel.kallsyms]", .id = KERNEL_ID, KERNEL_MODE);
    add_mmap(b, KERNEL_MODE, .pid = -1, .start = TEXT, .size = 0x300, .offset = TEXT,
             .path = "[kernel.kallsyms]_text", .old_form = true);
    return b;
}

static void a_vmlinux_has_the_kernels_code(void **state)
{
    build_vmlinux(*state, "vmlinux", KERNEL_ID);
    struct builder *b = start_kernel();
    add_sample(b, KERNEL_MODE, .ip = TEXT + 0x100);
    coded_export(*state, b, "--vmlinux vmlinux");
    assert_string_equal(
        scratch_query(*state, "out.db",
                      "SELECT printf('%%x', address), line FROM instructions LIMIT 1"),
        "ffffffff81000100|2");
    scratch_run(*state, "objcopy --only-keep-debug vmlinux && "
                        "cpexport -qf --annotate --vmlinux vmlinux perf.data out.db");
    assert_contains(causes(*state), "1|No file at hand has the kernel's code");
}

static void a_modules_calls_are_named_by_its_relocations(void **state)
{
    scratch_write_text(*state, "m.s",
                       ".type f,@function; f: call printk; call rare; jmp f; .size f,.-f\n"
                       ".section .text.unlikely,\"ax\"; nop\n"
                       ".type rare,@function; rare: ret; .size rare,1\n");
    scratch_run(*state, "gcc -c m.s && ld -r --build-id=0x" OTHER_ID " m.o -o m.ko");
    struct builder *b = start_kernel();
    add_mmap(b, KERNEL_MODE, .pid = -1, .start = MODULE, .size = 0x1000,
             .path = scratch_path(*state, "m.ko"), .build_id = OTHER_ID);
    add_sample(b, KERNEL_MODE, .ip = MODULE + 5);
    coded_export(*state, b, "");
    assert_string_equal(coded_listing(*state, "f"), "0 call printk; 5 call rare; a jmp +0x0");
}

static void a_kcore_has_only_what_its_kallsyms_lists(void **state)
{
    scratch_write_text(*state, "k/kallsyms",
                       "ffffffff81000000 T _text\nffffffff81000100 T first\n"
                       "ffffffff81000106 T second\nffffffff81000300 T _etext\n"
                       "ffffffffc0000000 t bpf_prog_old\t[bpf]\n");
    write_kcore(*state, "k/kcore",
                (struct elf_segment[]){{TEXT, 0x1000, 0x300, 0x300, true},
                                       {MODULE, 0x2000, 0x100, 0x100, true}},
                2);
    scratch_run(*state, "printf '\\350\\1\\0\\0\\0\\303' | dd of=k/kcore bs=1 seek=4352 2>&1 && "
                        "printf '\\220\\303' | dd of=k/kcore bs=1 seek=8192 2>&1 && "
                        "truncate -s 12K k/kcore");
    struct builder *b = start_kernel();
    add_sample(b, KERNEL_MODE, .time = 1, .ip = TEXT + 0x105);
    add_ksymbol(b, .time = 2, .address = MODULE, .size = 2, .name = "bpf_prog_old");
    add_sample(b, KERNEL_MODE, .time = 3, .ip = MODULE + 1);
    add_ksymbol(b, .time = 4, .address = MODULE, .size = 2, .name = "bpf_prog_new");
    add_sample(b, KERNEL_MODE, .time = 5, .ip = MODULE + 1);
    coded_export(*state, b, "--kcore k");
    assert_string_equal(coded_listing(*state, "first"), "0 call second; 5 ret");
    assert_string_equal(coded_listing(*state, "bpf_prog_old"), "0 nop; 1 ret");
    assert_string_equal(coded_listing(*state, "bpf_prog_new"), "");
    assert_contains(causes(*state), "1|Only a kcore has such code");
}

static void the_vdso_has_code_and_no_other_row_changes(void **state)
{
    scratch_write_text(*state, "clock.c",
                       "#include <time.h>\nint main(void) { struct timespec t; for (int i = 0; "
                       "i < 3000000; i++) clock_gettime(CLOCK_MONOTONIC_COARSE, &t); }\n");
    scratch_run(*state, "gcc -g clock.c -o clock");
    scratch_record(*state, "-F 10000 -g ./clock");
    scratch_run(*state,
                "cpexport -q --annotate perf.data out.db && cpexport -q perf.data plain.db");
    assert_true(scratch_query_number(*state, "out.db",
                                     "SELECT count(*) FROM instructions JOIN symbols_view "
                                     "ON symbols_view.id = symbol_id WHERE dso = '[vdso]'") > 10);
    assert_int_equal(scratch_query_number(*state, "out.db", UNMATCHED_SAMPLES), 0);
    const char *rows = "SELECT * FROM samples; SELECT * FROM call_paths; SELECT * FROM symbols; "
                       "SELECT * FROM call_path_lines";
    assert_string_equal(scratch_query(*state, "out.db", "%s", rows),
                        scratch_query(*state, "plain.db", "%s", rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(targets_have_names),
        scratch_test(undecodable_bytes_move_no_sample),
        scratch_test(decoding_resumes_where_a_jump_over_data_lands),
        scratch_test(an_unwind_entry_bounds_a_stripped_function),
        scratch_test(another_build_gives_no_code),
        scratch_test(a_vmlinux_has_the_kernels_code),
        scratch_test(a_modules_calls_are_named_by_its_relocations),
        scratch_test(a_kcore_has_only_what_its_kallsyms_lists),
        scratch_test(the_vdso_has_code_and_no_other_row_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
