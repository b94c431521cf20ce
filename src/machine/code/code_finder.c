#include "machine/code/code_finder.h"

#include "disassemble/instruction_set.h"

static const char *const absences[] = {
    [DSO_FILE] = "The file that ran was not found, and a debug file has no code. Put the file "
                 "under --symfs or in the build-id cache, or pass --debuginfod.",
    [DSO_JIT] = "A perf map has no code. Have the runtime write a jitdump, as node --perf-prof "
                "does, and record with -k mono.",
    [DSO_MEMORY] = "The code was in anonymous memory, of which the recording has no copy.",
    [DSO_KERNEL] = "No file at hand has the kernel's code. Record with perf record --kcore, or "
                   "pass --vmlinux, or --kcore /proc as root in the same boot.",
    [DSO_MODULE] = "No file at hand has the module's code. Record with perf record --kcore, or put "
                   "its .ko file under --symfs.",
    [DSO_KERNEL_SYMBOL] = "Only a kcore has such code. Record with perf record --kcore while the "
                          "program is loaded.",
};

// A copy of memory has no marks. Arm's instructions are little-endian whatever its data is.
static void settle_arm(struct function_code *code)
{
    if (code->set == SET_ARM || code->set == SET_ARM64)
        code->bytes.swap = HOST_IS_BIG_ENDIAN;
    if (code->set == SET_ARM)
        code->set = arm_or_thumb(code->bytes, code->address);
}

bool code_finder_find(struct code_finder *finder, const struct code_request *request,
                      struct function_code *code, struct error *err)
{
    const struct dso *dso = request->dso;
    uint64_t size = request->symbol->end - request->symbol->start;
    *code = (struct function_code){.missing = absences[dso->kind]};
    if (!size && dso->binary.code)
        code->missing = "Neither a symbol nor an unwind entry tells where the function starts and "
                        "ends. Install the file's debug package.";
    else if (size > MOST_CODE_SIZE)
        code->missing = "The function is larger than 16 MiB, which is the limit.";
    if (!size || size > MOST_CODE_SIZE)
        return true;

    if (!kcore_code_find(&finder->kcore, request, code, err) ||
        !jitdump_code_find(&finder->jitdump, request,
                           instruction_set_of_name(finder->kcore.recording->arch), code, err))
        return false;
    if (!code->missing)
        settle_arm(code);
    else if (!elf_code_find(&finder->elf, request, code, err))
        return false;
    if (!code->missing && code->set == SET_UNSUPPORTED)
        code->missing = "Only x86, arm64, Arm, ppc64 and s390 code is disassembled, and neither "
                        "the file nor the recording says that it is one of those.";
    return true;
}

void code_finder_deinit(struct code_finder *finder)
{
    kcore_code_deinit(&finder->kcore);
    text_deinit(&finder->jitdump.bytes);
    elf_code_deinit(&finder->elf);
}
