#include "elf/elf_file.h"
#include "support/scratch.h"

#include <elfutils/libdw.h>

static struct elf_file *build_and_open(struct scratch *scratch, const char *flags)
{
    scratch_run(scratch,
                "for i in $(seq 300); do echo \"int f$i(int x) { return x + $i; }\"; done >a.c; "
                "gcc -shared -fPIC %s a.c -o a.so; truncate -s %%65536 a.so",
                flags);
    struct elf_file *file;
    assert_int_equal(elf_file_open(scratch_path(scratch, "a.so"), &file), 0);
    return file;
}

// The size is a multiple of any page's, so no zeros follow the file in its mapping.
static void a_string_ends_within_a_file_that_is_overwritten(void **state)
{
    struct elf_file *file = build_and_open(*state, "");
    scratch_run(*state, "head -c 1000000 /dev/zero | tr '\\0' x >a.so");
    struct cursor bytes = elf_file_bytes(file);
    assert_int_equal(*bytes.at, 'x');
    assert_non_null(memchr(bytes.at, '\0', cursor_left(&bytes)));
    elf_file_close(file);
}

static void reading_frames_inflates_no_other_section(void **state)
{
    struct elf_file *file = build_and_open(*state, "-g -gz=zlib -fno-asynchronous-unwind-tables");
    assert_non_null(dwarf_getcfi(elf_file_frame_dwarf(file)));
    GElf_Shdr header;
    assert_non_null(elf_file_section(file, ".debug_info", &header));
    assert_int_equal(header.sh_flags, SHF_COMPRESSED);
    elf_file_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_string_ends_within_a_file_that_is_overwritten),
        scratch_test(reading_frames_inflates_no_other_section),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
