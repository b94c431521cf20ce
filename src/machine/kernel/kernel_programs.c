// Code that the kernel generates: BPF programs, ftrace's trampolines and kprobes' pages. Each is a
// DSO of one symbol, which starts at 0. The name of a BPF program holds a hash of its code, so one
// that is loaded again, at whatever address, keeps its DSO.
#include "base/containers/hash.h"
#include "machine/kernel/kernel_internal.h"

static struct kernel_part *find_program(const struct kernel *kernel, uint64_t key, const char *name,
                                        uint64_t size)
{
    struct hash_search search = {.key = key};
    for (struct hash_slot *slot; (slot = hash_table_next(&kernel->programs_by_name, &search));) {
        struct kernel_part *program = slot->pointer;
        const struct symbol *symbol = program->dso->binary.table.symbols.items;
        if (symbol->end == size && strcmp(symbol->name, name) == 0)
            return program;
    }
    return NULL;
}

static bool give_symbol(struct dso *dso, uint64_t size, const char *source)
{
    // Not by vector_push, which would leave room for more in each of many thousands.
    struct symbol_table *table = &dso->binary.table;
    table->symbols.items = malloc(sizeof *table->symbols.items);
    if (!table->symbols.items)
        return false;
    table->symbols.items[0] = (struct symbol){.end = size, .name = dso->long_name};
    table->symbols.count = table->symbols.capacity = 1;
    text_append_string(&dso->report.source, source);
    dso->loaded = true;
    return !dso->report.source.failed;
}

struct kernel_part *kernel_programs_get(struct kernel *kernel, const char *name, uint64_t size,
                                        const char *source, struct error *err)
{
    uint64_t key = hash_string(name, size);
    struct kernel_part *program = find_program(kernel, key, name, size);
    if (program)
        return program;
    struct dso *dso = dso_set_add(kernel->setup.dsos, DSO_KERNEL_SYMBOL, kernel->setup.machine_pid,
                                  name, name, err);
    program = arena_allocate(&kernel->arena, sizeof *program);
    if (!dso || !program || !give_symbol(dso, size, source) ||
        !hash_table_add_pointer(&kernel->programs_by_name, key, program))
        return null_for_no_memory(err);
    program->dso = dso;
    return program;
}

// A program that only a kallsyms lists leaves its mark too.
static bool unload(struct kernel *kernel, const struct kernel_symbol_change *change,
                   struct error *err)
{
    struct range gone = {.start = change->address,
                         .end = add_saturating(change->address, change->size)};
    const struct range *loaded = range_map_find(&kernel->programs, change->address);
    if (loaded)
        gone = (struct range){.start = loaded->start, .end = loaded->end};
    return (loaded ? range_map_overlay : range_map_fill_gaps)(&kernel->programs, gone) ||
           fail_no_memory(err);
}

bool kernel_change_symbol(struct kernel *kernel, const struct kernel_symbol_change *change,
                          struct error *err)
{
    if (change->unregister)
        return unload(kernel, change, err);
    struct range range = {
        .start = change->address,
        .end = add_saturating(change->address, change->size),
        .owner = kernel_programs_get(kernel, change->name, change->size, "KSYMBOL record", err),
    };
    if (!range.owner)
        return false;
    return range_map_overlay(&kernel->programs, range) || fail_no_memory(err);
}
