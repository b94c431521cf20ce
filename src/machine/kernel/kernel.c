// Sorts the kernel's records by what they describe, and answers look-ups. kernel_internal.h has
// the layers in which an address is sought.
#include "machine/kernel/kernel_internal.h"

struct kernel *kernel_create(const struct kernel_setup *setup, struct error *err)
{
    struct kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return null_for_no_memory(err);
    kernel->setup = *setup;
    kernel->end = UINT64_MAX; // with no MMAP record, any address in kernel mode is the kernel's
    if (kernel_files_open(&kernel->files, setup, err))
        return kernel;
    kernel_destroy(kernel);
    return NULL;
}

void kernel_destroy(struct kernel *kernel)
{
    if (!kernel)
        return;
    kernel_core_abandon_search(kernel);
    kernel_modules_deinit(kernel);
    kernel_files_deinit(&kernel->files);
    range_map_deinit(&kernel->programs);
    range_map_deinit(&kernel->maps);
    hash_table_deinit(&kernel->programs_by_name);
    arena_deinit(&kernel->arena);
    free(kernel);
}

static bool is_core_name(const char *name)
{
    return has_prefix(name, "[kernel.kallsyms") || has_prefix(name, "[guest.kernel.kallsyms");
}

static bool is_same_kernel(const struct recorded_kernel *a, const struct recorded_kernel *b)
{
    return memcmp(&a->build_id, &b->build_id, sizeof a->build_id) == 0 &&
           a->reference == b->reference && a->refers_to_stext == b->refers_to_stext &&
           a->text_size == b->text_size;
}

static void revise(struct kernel *kernel, const struct recorded_kernel *recorded)
{
    if (kernel->core.dso || is_same_kernel(&kernel->recorded, recorded))
        return;
    bool was_prefetching = task_is_started(&kernel->task);
    kernel_core_abandon_search(kernel);
    kernel->recorded = *recorded;
    if (was_prefetching)
        kernel_prefetch(kernel);
}

static void note_core_build_id(struct kernel *kernel, const struct build_id *id)
{
    struct recorded_kernel recorded = kernel->recorded;
    if (!recorded.build_id.size)
        recorded.build_id = *id;
    revise(kernel, &recorded);
}

bool kernel_note_build_id(struct kernel *kernel, const struct named_build_id *entry,
                          struct error *err)
{
    if (is_core_name(entry->path) || !is_module_path(entry->path)) {
        if (!has_prefix(entry->path, "bpf_"))
            note_core_build_id(kernel, &entry->id);
        return true;
    }
    // By name, since the module's MMAP record may spell it either way.
    const char *name = module_name_of(entry->path, &kernel->arena);
    return name ? dso_set_list_build_id(kernel->setup.dsos, kernel->setup.machine_pid, name,
                                        &entry->id, err)
                : fail_no_memory(err);
}

// The name ends in the reference symbol, whose address is in `offset`. Under kptr_restrict the
// record is all zeros. Old versions of perf start the map at 0, or at an unrelated address.
static void note_core_mapping(struct kernel *kernel, const struct mapping *mapping)
{
    note_core_build_id(kernel, &mapping->build_id);
    if (kernel->recorded.reference || kernel->core.dso)
        return; // a repetition, as from perf inject
    kernel->start = mapping->start;
    kernel->end = mapping->size ? add_saturating(mapping->start, mapping->size) : UINT64_MAX;

    struct recorded_kernel recorded = {.build_id = kernel->recorded.build_id};
    recorded.refers_to_stext = strstr(mapping->path, "_stext");
    if (recorded.refers_to_stext || strstr(mapping->path, "_text"))
        recorded.reference = mapping->offset;
    if (recorded.reference && recorded.reference == mapping->start && kernel->end != UINT64_MAX)
        recorded.text_size = mapping->size;
    revise(kernel, &recorded);
}

bool kernel_add_mapping(struct kernel *kernel, const struct mapping *mapping, struct error *err)
{
    if (is_core_name(mapping->path)) {
        note_core_mapping(kernel, mapping);
        return true;
    }
    if (strcmp(mapping->path, ENTRY_TRAMPOLINE_NAME) == 0) {
        struct range alias = {mapping->start, add_saturating(mapping->start, mapping->size),
                              mapping->offset, &kernel->trampoline};
        return range_map_overlay(&kernel->maps, alias) || fail_no_memory(err);
    }
    bool is_module = mapping->path[0] == '/' || mapping->path[0] == '[';
    return !is_module || kernel_modules_add(kernel, mapping, err);
}

// Gives the part at `*address`, or NULL, and turns the address into the range's terms.
static struct kernel_part *find_part(const struct range *range, uint64_t *address)
{
    if (!range)
        return NULL;
    *address += range->offset - range->start;
    return range->owner;
}

static bool find_below_programs(struct kernel *kernel, uint64_t *address, struct kernel_part **part,
                                struct error *err)
{
    if (!kernel->core.dso && !kernel_core_load(kernel, err))
        return false;
    *part = find_part(range_map_find(&kernel->maps, *address), address);
    if (*part == &kernel->trampoline)
        *part = find_part(range_map_find(&kernel->maps, *address), address);
    if (*part == &kernel->trampoline)
        *part = NULL;
    return !*part || (*part)->dso->kind != DSO_MODULE ||
           kernel_modules_translate(kernel, *part, address, err);
}

bool kernel_locate(struct kernel *kernel, uint64_t address, struct location *location,
                   struct error *err)
{
    *location = (struct location){.address = address};
    const struct range *program = range_map_find(&kernel->programs, address);
    struct kernel_part *part;
    if (program && program->owner) {
        part = find_part(program, &address);
    } else {
        if (!find_below_programs(kernel, &address, &part, err))
            return false;
        // Where a program was unloaded, the one that a kallsyms lists came before or after.
        if (!part || (program && part->dso->kind == DSO_KERNEL_SYMBOL))
            return true;
    }
    *location = (struct location){.dso = part->dso, .address = address};
    if (part != &kernel->kcore)
        location->symbol = symbol_table_find(&part->dso->binary.table, address);
    return true;
}

bool kernel_finish(struct kernel *kernel, struct error *err)
{
    if (!kernel->core.dso)
        kernel_core_abandon_search(kernel);
    return kernel_core_check_files(kernel, err);
}
