#include "base/file.h"
#include "elf/unpack.h"
#include "support/scratch.h"

#include <errno.h>

static void each_format_is_unpacked_whole_or_refused(void **state)
{
    static const char *const commands[] = {"xz", "gzip", "zstd"};
    struct scratch *scratch = *state;
    const char *plain = scratch_run(scratch, "seq 40000 | tee plain");
    size_t length = strlen(plain), size;
    void *image;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct text packed = {0};
        scratch_run(scratch, "%s -1 <plain >packed", commands[i]);
        assert_int_equal(
            file_load(scratch_path(scratch, "packed"), PATH_FROM_USER, SIZE_MAX, &packed), 0);
        assert_int_equal(unpack(packed.bytes, packed.length, length, &image, &size), 0);
        assert_int_equal(size, length);
        assert_memory_equal(image, plain, length);
        free(image);
        assert_int_equal(unpack(packed.bytes, packed.length, length - 1, &image, &size), EFBIG);
        assert_int_equal(unpack(packed.bytes, packed.length, 10, &image, &size), EFBIG);
        assert_int_equal(unpack(packed.bytes, packed.length - 1, length, &image, &size), EBADMSG);
        packed.bytes[packed.length / 2] ^= 1;
        assert_int_equal(unpack(packed.bytes, packed.length, 2 * length, &image, &size), EBADMSG);
        text_deinit(&packed);
    }
    assert_int_equal(unpack(plain, length, length, &image, &size), ENOEXEC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(each_format_is_unpacked_whole_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
