#include "base/file_kind.h"
#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>

static void a_signature_at_the_start_outranks_that_of_tar(void **state)
{
    (void)state;
    char start[2 * FILE_KIND_SAMPLE_SIZE] = "notes";
    memcpy(start + 257, "ustar", sizeof "ustar");
    assert_int_equal(file_kind_of(start, sizeof start), FILE_TAR);
    assert_int_equal(file_kind_of(start, 261), FILE_OTHER);
    memcpy(start, "SQLite format 3", sizeof "SQLite format 3");
    assert_int_equal(file_kind_of(start, sizeof start), FILE_DATABASE);
    memcpy(start, "2ELIFREP", sizeof "2ELIFREP");
    assert_int_equal(file_kind_of(start, sizeof start), FILE_RECORDING);
}

static void only_a_file_to_be_read_is_sought_through_a_link(void **state)
{
    scratch_run(*state, "printf PERFILE2 >data && ln -s data link && : >empty && echo a >text && "
                        "mkdir folder && mkfifo pipe");
    static const struct {
        const char *name;
        enum file_kind entry, read;
        int refusal;
    } cases[] = {
        {"data", FILE_RECORDING, FILE_RECORDING, 0}, {"link", FILE_LINK, FILE_RECORDING, 0},
        {"empty", FILE_EMPTY, FILE_EMPTY, 0},        {"text", FILE_TEXT, FILE_TEXT, 0},
        {"folder", FILE_FOLDER, FILE_OTHER, EISDIR}, {"pipe", FILE_SPECIAL, FILE_OTHER, ENODEV},
        {"gone", FILE_MISSING, FILE_OTHER, ENOENT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = scratch_path(*state, cases[i].name);
        enum file_kind kind;
        assert_int_equal(file_identify_entry(AT_FDCWD, path, &kind), 0);
        assert_int_equal(kind, cases[i].entry);
        assert_int_equal(file_identify(path, &kind), cases[i].refusal);
        assert_int_equal(kind, cases[i].read);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signature_at_the_start_outranks_that_of_tar),
        scratch_test(only_a_file_to_be_read_is_sought_through_a_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
