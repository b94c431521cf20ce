// Any bytes as a jitdump, replayed with and without times. What is found must cover the address.
// Then each function's code is read, its lines are looked up, and its table gives rules.
#include "base/file.h"
#include "symbols/jit/jit_lines.h"
#include "symbols/jit/jit_timeline.h"
#include "unwind/jit_rules.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void replay(const struct jitdump *dump,
                   bool add(struct jit_timeline *, const struct jitdump *))
{
    struct jit_timeline timeline = {0};
    if (!add(&timeline, dump) || !jit_timeline_advance(&timeline, UINT64_MAX))
        abort();
    vector_each (function, &dump->functions) {
        uint64_t address = (*function)->symbol.start;
        const struct symbol *found = jit_timeline_find(&timeline, address);
        if (found && (address < found->start || address >= found->end || !*found->name))
            abort();
    }
    jit_timeline_deinit(&timeline);
}

static void use_parts(const struct jit_function *function, struct arena *arena)
{
    struct error err;
    struct text bytes = {0};
    uint64_t size = function->symbol.end - function->symbol.start;
    if (!jit_function_read(function, JIT_PART_CODE, &bytes, &err) ||
        (bytes.length && bytes.length != size && !function->moved_from) ||
        !jit_function_read(function, JIT_PART_LINES, &bytes, &err))
        abort();
    const struct jit_lines *lines = jit_lines_parse(
        function, cursor_over(text_string(&bytes), bytes.length, function->file->swap), arena);
    const struct cpu *stated = cpu_for_elf(function->file->machine);
    const struct cpu *cpu = stated ? stated : cpu_for_elf(EM_X86_64);
    struct jit_rules rules = {0};
    struct rule_pool pool = {0};
    const uint64_t offsets[] = {0, size / 2, size - 1};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        struct jit_line line = jit_lines_find(lines, offsets[i]);
        if (!line.line != !(line.file && *line.file) ||
            !jit_rules_find(&rules, &pool, cpu, function, function->symbol.start + offsets[i],
                            &err))
            abort();
    }
    jit_rules_deinit(&rules);
    rule_pool_deinit(&pool);
    text_deinit(&bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct arena arena = {0};
    struct stat status;
    int fd = memfd_create("jitdump", 0);
    if (file_write_at(fd, bytes, size, 0) || fstat(fd, &status))
        abort();
    struct jitdump dump = {0};
    if (!jitdump_read(&dump, arena_format(&arena, "/proc/self/fd/%d", fd), fd, &status, &arena)) {
        replay(&dump, jit_timeline_add_untimed);
        replay(&dump, jit_timeline_schedule);
        vector_each (function, &dump.functions)
            use_parts(*function, &arena);
    }
    jitdump_deinit(&dump);
    arena_deinit(&arena);
    close(fd);
    return 0;
}
