// Symbols and PLT stubs in the files of every linker and architecture.
#include "support/binary_trial.h"

#define I386 "i686-linux-gnu"
#define ARM64 "aarch64-linux-gnu"
#define ARM "arm-linux-gnueabihf"

// A cross gcc seeks other linkers under its own prefix, unless they are in a folder given by -B.
static void check_variants(struct binary_trial *trial, const char *compiler,
                           const char *const *variants)
{
    scratch_run(trial->scratch, "ln -s \"$(command -v ld.lld)\" \"$(command -v ld.mold)\" .");
    static const char *const kinds[] = {"-fPIE -pie", "-fno-PIE -no-pie", "-fPIC -shared"};
    for (; *variants; variants++)
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            trial_check_stubs(trial, arena_format(&trial->scratch->strings, "%s -B. %s %s",
                                                  compiler, *variants, kinds[i]));
}

static void x86_64(void **state)
{
    check_variants(*state, "gcc",
                   (const char *[]){"-fuse-ld=lld", "-fuse-ld=lld -fcf-protection -Wl,-z,force-ibt",
                                    "-fuse-ld=lld -Wl,-z,retpolineplt",
                                    "-fuse-ld=lld -Wl,-z,retpolineplt,-z,now", "-fuse-ld=mold",
                                    "-fuse-ld=mold -Wl,-z,now", "-fuse-ld=gold", NULL});
}

static void i386_code(void **state)
{
    struct binary_trial *trial = *state;
    trial->objdump = I386 "-objdump";
    check_variants(trial, I386 "-gcc",
                   (const char *[]){"", "-Wl,-z,now", "-fcf-protection -Wl,-z,ibtplt",
                                    "-fuse-ld=lld", "-fuse-ld=mold", NULL});
}

static void arm64(void **state)
{
    struct binary_trial *trial = *state;
    trial->objdump = ARM64 "-objdump";
    check_variants(
        trial, ARM64 "-gcc",
        (const char *[]){"", "-Wl,-z,force-bti,-z,pac-plt", "-fuse-ld=lld", "-fuse-ld=mold", NULL});
    vector_each (symbol, &trial->binary.table.symbols)
        assert_int_not_equal(symbol->name[0], '$');
}

static void arm_and_thumb(void **state)
{
    struct binary_trial *trial = *state;
    trial->objdump = ARM "-objdump";
    check_variants(trial, ARM "-gcc",
                   (const char *[]){"-marm", "-Wl,--long-plt", "-fuse-ld=lld", "-fuse-ld=mold",
                                    "-mthumb", NULL});
    vector_each (symbol, &trial->binary.table.symbols)
        assert_int_not_equal(symbol->name[0], '$');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        binary_test(x86_64),
        binary_test(i386_code),
        binary_test(arm64),
        binary_test(arm_and_thumb),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
