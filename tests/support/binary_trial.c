#include "support/binary_trial.h"

#include "symbols/settle.h"

#include <sys/sysmacros.h>

int binary_trial_setup(void **state)
{
    struct binary_trial *trial = *state = calloc(1, sizeof *trial);
    void *scratch;
    if (!trial || scratch_setup(&scratch))
        return -1;
    trial->scratch = scratch;
    trial->objdump = "objdump";
    trial->search.system_root = scratch_path(trial->scratch, "system");
    return 0;
}

static void unload(struct binary_trial *trial)
{
    binary_deinit(&trial->binary);
    search_report_deinit(&trial->report);
    trial->report = (struct search_report){0};
}

int binary_trial_teardown(void **state)
{
    struct binary_trial *trial = *state;
    void *scratch = trial->scratch;
    unload(trial);
    free(trial);
    return scratch_teardown(&scratch);
}

void trial_build_spin(struct binary_trial *trial, const char *output, const char *flags)
{
    scratch_run(trial->scratch, "gcc -g %s -o %s \"$PROJECT/fixtures/programs/spin.c\"", flags,
                output);
}

void trial_record_id(struct binary_trial *trial, const char *file)
{
    trial->request = (struct binary_request){.path = scratch_path(trial->scratch, file)};
    struct elf_file *opened;
    assert_int_equal(elf_file_open(trial->request.path, &opened), 0);
    trial->request.build_id = opened->build_id;
    elf_file_close(opened);
}

void trial_record_inode(struct binary_trial *trial, const char *file)
{
    const char *path = scratch_path(trial->scratch, file);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    trial->request = (struct binary_request){.path = path,
                                             .major = major(status.st_dev),
                                             .minor = minor(status.st_dev),
                                             .inode = status.st_ino};
}

void trial_load(struct binary_trial *trial)
{
    struct error err;
    unload(trial);
    assert_ok(binary_load(&trial->binary, &trial->request, &trial->search, &trial->report, &err),
              err);
    assert_true(trial->report.advice.length);
}

static uint64_t disassembled_offset(struct binary_trial *trial, const char *file,
                                    const char *function, const char *pick)
{
    const char *text = scratch_run(
        trial->scratch, "%s -F --disassemble=%s %s | %s | sed 's/.*File Offset: //' | grep ^0x",
        trial->objdump, function, file, pick);
    return strtoull(text, NULL, 16);
}

uint64_t trial_offset_of(struct binary_trial *trial, const char *file, const char *function)
{
    return disassembled_offset(trial, file, function, "grep -m 1 'File Offset.*:$'");
}

uint64_t trial_target_of(struct binary_trial *trial, const char *file, const char *function)
{
    return disassembled_offset(trial, file, function,
                               "grep -E '\\s(call|jmp|b|bl|blx)\\s.*File Offset' | tail -n 1");
}

const char *trial_name_at(const struct binary_trial *trial, uint64_t offset)
{
    const struct symbol *symbol = symbol_table_find(&trial->binary.table, offset);
    struct text scratch = {0};
    const char *name = symbol ? symbol_table_name(&trial->binary.table, symbol, &scratch) : "";
    text_deinit(&scratch);
    return name;
}

void trial_check_stubs(struct binary_trial *trial, const char *compiler)
{
    static const char *const calls[][2] = {
        {"call_first", "getpid@plt"},
        {"call_second", "getppid@plt"},
        {"call_shared", "getuid@plt"},
        {"call_chosen", "chosen@plt"},
    };
    scratch_run(trial->scratch,
                "%s -O1 -Wl,--build-id -o stubs \"$PROJECT/fixtures/programs/stubs.c\"", compiler);
    trial_record_id(trial, "stubs");
    trial_load(trial);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        uint64_t stub = trial_target_of(trial, "stubs", calls[i][0]);
        const char *name = trial_name_at(trial, stub);
        // lld may move an IFUNC's own symbol to its stub.
        bool moved = strstr(compiler, "lld") && strcmp(name, calls[i][0] + strlen("call_")) == 0;
        if (strcmp(name, calls[i][1]) != 0 && !moved)
            fail_msg("%s: \"%s\" instead of %s", compiler, name, calls[i][1]);
        assert_string_equal(trial_name_at(trial, stub + 7), name);
        uint64_t caller = trial_offset_of(trial, "stubs", calls[i][0]);
        assert_string_equal(trial_name_at(trial, caller), calls[i][0]);
        assert_int_equal(symbol_table_find(&trial->binary.table, caller)->start, caller);
    }
}
