#include "machine/code/kcore_code.h"

#include "disassemble/instruction_set.h"
#include "machine/kernel/kernel_internal.h"

#include <unistd.h>

static bool name_operand(void *context, uint64_t address, const struct instruction *instruction,
                         struct code_name *name, struct error *err)
{
    (void)address;
    struct kcore_code *source = context;
    struct location found;
    if (!kernel_locate(source->kernel, instruction->operand, &found, err))
        return false;
    if (found.symbol)
        *name =
            name_in_table(&found.dso->binary.table, found.symbol, found.address, &source->scratch);
    return !source->scratch.failed || fail_no_memory(err);
}

// Modules and BPF programs come and go, so the kcore has one only if its kallsyms does.
static bool is_listed(const struct kallsyms *kallsyms, const struct code_request *request)
{
    vector_each (module, &kallsyms->modules)
        vector_each (symbol, &module->symbols)
            if (symbol->start == request->ran_at && !strcmp(symbol->name, request->symbol->name))
                return true;
    return false;
}

bool kcore_code_find(struct kcore_code *source, const struct code_request *request,
                     struct function_code *code, struct error *err)
{
    const struct kernel_files *files = &source->kernel->files;
    const struct dso *dso = request->dso;
    const struct range *segment = range_map_find(&files->kcore, request->ran_at);
    if (!segment || dso->code != CODE_KERNEL || dso->machine_pid != HOST_PID ||
        (dso->kind != DSO_KERNEL && !is_listed(files->kallsyms, request)))
        return true;

    // A kallsyms gives no sizes, so a segment's last function seems to reach beyond it.
    size_t size =
        min_u64(request->symbol->end - request->symbol->start, segment->end - request->ran_at);
    if (!text_reserve(&source->bytes, size))
        return fail_no_memory(err);
    int fd;
    int failure = file_open_regular(files->kcore_path, &fd, &(struct stat){0});
    search_note_failure(source->kernel->setup.search, files->kcore_path, failure);
    if (failure)
        return true;
    ssize_t got = pread(fd, source->bytes.bytes, size,
                        (off_t)(segment->offset + (request->ran_at - segment->start)));
    close(fd);
    if (got == (ssize_t)size)
        *code = (struct function_code){
            .bytes = cursor_over(source->bytes.bytes, size,
                                 source->recording->big_endian != HOST_IS_BIG_ENDIAN),
            .set = instruction_set_of_name(source->recording->arch),
            .address = request->ran_at,
            .name_operand = name_operand,
            .source = source};
    return true;
}

void kcore_code_deinit(struct kcore_code *source)
{
    text_deinit(&source->bytes);
    text_deinit(&source->scratch);
}
