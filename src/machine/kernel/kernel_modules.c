// A module's names come from its file or from a kallsyms. A file is checked by build id, and holds
// wherever the module is loaded. A kallsyms may be from another boot, or from before the module was
// reloaded, so it serves only if it lists the module at the recorded address.
#include "base/containers/hash.h"
#include "elf/module_layout.h"
#include "machine/kernel/kernel_internal.h"
#include "machine/stored_names.h"
#include "symbols/kernel/running_kernel.h"

#include <inttypes.h>

// The slot of the newest module of this name, or NULL.
static struct hash_slot *find_module(const struct kernel *kernel, const char *name)
{
    struct hash_search search = {.key = hash_string(name, 0)};
    struct hash_slot *slot;
    while ((slot = hash_table_next(&kernel->modules_by_name, &search)) &&
           strcmp(((struct kernel_part *)slot->pointer)->dso->short_name, name) != 0)
        continue;
    return slot;
}

static bool is_same_file(const struct dso *dso, const struct mapping *mapping)
{
    return strcmp(dso->long_name, mapping->path) == 0 &&
           (!mapping->build_id.size || build_id_matches(&dso->build_id, &mapping->build_id));
}

// A module that is mapped again keeps its DSO. Gives NULL when memory runs out.
static struct kernel_part *get_module(struct kernel *kernel, const struct mapping *mapping,
                                      struct error *err)
{
    const char *name = module_name_of(mapping->path, &kernel->arena);
    if (!name)
        return NULL;
    struct hash_slot *slot = find_module(kernel, name);
    if (slot && is_same_file(((struct kernel_part *)slot->pointer)->dso, mapping))
        return slot->pointer;

    struct kernel_part *module = arena_allocate(&kernel->arena, sizeof *module);
    struct dso *dso = dso_set_add(kernel->setup.dsos, DSO_MODULE, kernel->setup.machine_pid, name,
                                  mapping->path, err);
    if (!module || !dso)
        return NULL;
    dso->build_id = mapping->build_id;
    *module = (struct kernel_part){.dso = dso, .older_module = kernel->newest_module};
    kernel->newest_module = module;
    if (slot)
        slot->pointer = module;
    else if (!hash_table_add_pointer(&kernel->modules_by_name, hash_string(name, 0), module))
        return NULL;
    return module;
}

typedef bool range_placer(struct range_map *map, struct range range);

static bool map_module(struct kernel *kernel, const struct mapping *mapping, range_placer *place,
                       struct error *err)
{
    struct kernel_part *module = get_module(kernel, mapping, err);
    if (!module)
        return fail_no_memory(err);
    module->start = mapping->start;
    module->end = add_saturating(mapping->start, mapping->size);
    struct range range = {module->start, module->end, 0, module};
    return place(&kernel->maps, range) || fail_no_memory(err);
}

// Since Linux 6.4 a module's size counts data that lies elsewhere, so its map overlaps the next
// ones. perf records them in rising order, and the later wins.
bool kernel_modules_add(struct kernel *kernel, const struct mapping *mapping, struct error *err)
{
    return map_module(kernel, mapping, range_map_overlay, err);
}

static bool add_unless_known(struct kernel *kernel, const char *name, uint64_t start, uint64_t size,
                             struct error *err)
{
    struct mapping mapping = {.path = name, .start = start, .size = size};
    return find_module(kernel, name) || map_module(kernel, &mapping, range_map_fill_gaps, err);
}

static bool add_listed_programs(struct kernel *kernel, const struct kallsyms_module *listed,
                                struct error *err)
{
    struct symbol_table table = {0};
    bool ok = kallsyms_module_table(listed, 0, &table);
    for (size_t i = 0; ok && i < table.symbols.count; i++) {
        const struct symbol *symbol = &table.symbols.items[i];
        struct range range = {.start = symbol->start, .end = symbol->end};
        const struct range *module = range_map_next(&kernel->maps, range.start);
        if (module && module->start < range.end) // then the next program tells nothing
            range.end = min_u64(range.end, kallsyms_furthest_end(range.start));
        range.owner = kernel_programs_get(kernel, symbol->name, range.end - range.start,
                                          kernel->files.kallsyms->path, err);
        ok = range.owner && range_map_fill_gaps(&kernel->maps, range);
    }
    symbol_table_deinit(&table);
    return ok || fail_no_memory(err);
}

// As one whose first functions are not listed does, but also one that has moved a little.
static bool lies_within(const struct kallsyms_module *listed, const struct kernel_part *module)
{
    return listed->first_code >= module->start && listed->last_code < module->end;
}

// Without KASLR the core is in the same place in every boot, so the modules are compared too.
static bool is_from_recorded_boot(const struct kernel *kernel, const struct kallsyms *kallsyms)
{
    vector_each (listed, &kallsyms->modules) {
        const struct hash_slot *slot = find_module(kernel, listed->name);
        const struct kernel_part *module = slot ? slot->pointer : NULL;
        if (module && listed->first_code && !kallsyms_module_is_at(listed, module->start) &&
            !lies_within(listed, module))
            return false;
    }
    return !kernel->files.kallsyms_shift;
}

bool kernel_modules_add_listed(struct kernel *kernel, struct error *err)
{
    vector_each (listed, &kernel->files.modules.modules)
        if (!add_unless_known(kernel, listed->name, listed->start, listed->size, err))
            return false;
    const struct kallsyms *kallsyms = kernel->files.kallsyms;
    kernel->kallsyms_fits_modules = kallsyms && is_from_recorded_boot(kernel, kallsyms);
    if (!kernel->kallsyms_fits_modules)
        return true;
    vector_each (listed, &kallsyms->modules) {
        if (kallsyms_module_is_generated(listed) || !listed->first_code)
            continue;
        uint64_t size = kallsyms_furthest_end(listed->last_code) - listed->first_code;
        if (!add_unless_known(kernel, listed->name, listed->first_code, size, err))
            return false;
    }
    vector_each (listed, &kallsyms->modules)
        if (kallsyms_module_is_generated(listed) && !add_listed_programs(kernel, listed, err))
            return false;
    return true;
}

static bool has_names(const struct dso *dso)
{
    return dso->binary.table.symbols.count;
}

// This and the next give false when memory runs out.
static bool try_kallsyms(const struct kernel *kernel, struct kernel_part *module,
                         const struct kallsyms *kallsyms)
{
    struct dso *dso = module->dso;
    if (!kallsyms)
        return true;
    const struct kallsyms_module *listed = kallsyms_find_module(kallsyms, dso->short_name);
    if (!listed) {
        search_report_tried(&dso->report, kallsyms->path, "does not list the module");
        return true;
    }
    bool is_in_place = kallsyms_module_is_at(listed, module->start);
    if (!is_in_place && !(kernel->kallsyms_fits_modules && lies_within(listed, module))) {
        search_report_tried(&dso->report, kallsyms->path,
                            "lists the module at 0x%" PRIx64 ", but it was at 0x%" PRIx64,
                            listed->first_code, module->start);
        return true;
    }
    if (!is_in_place)
        diagnostics_add(kernel->setup.diagnostics, DIAGNOSTIC_UNUSABLE_FILE, kallsyms->path, 1,
                        "The file lists no function in the first page of %s. Its names were used, "
                        "and are wrong if the module has been loaded again since the recording.",
                        dso->short_name);
    search_report_tried(&dso->report, kallsyms->path, "lists the module at its recorded address");
    text_append_string(&dso->report.source, kallsyms->path);
    return kallsyms_module_table(listed, module->start, &dso->binary.table);
}

static bool try_local_kallsyms(struct kernel *kernel, struct kernel_part *module)
{
    struct dso *dso = module->dso;
    struct kernel_search *search = &kernel->search;
    struct build_id loaded = {0};
    if (dso->build_id.size && !search->is_guest &&
        !running_module_build_id(search->options, dso->short_name, &loaded))
        return false;
    bool confirmed = build_id_matches(&loaded, &dso->build_id);
    if (loaded.size && !confirmed) {
        // A rebuilt module often lands where the old one was, and the cache may be of either.
        search_report_tried(&dso->report, dso->short_name, "another build of it is loaded now");
        return true;
    }
    // The cached copy is faster, but may be of a boot with another build of the module.
    if (!try_kallsyms(kernel, module,
                      kernel_search_kallsyms(search, KALLSYMS_RUNNING, &dso->report)))
        return false;
    dso->report.verified = confirmed && has_names(dso);
    return (has_names(dso) ||
            try_kallsyms(kernel, module,
                         kernel_search_kallsyms(search, KALLSYMS_CACHED, &dso->report))) &&
           !search->out_of_memory;
}

static bool try_any_kallsyms(struct kernel *kernel, struct kernel_part *module, struct error *err)
{
    bool is_given = kernel->files.kallsyms || kernel->files.user_named_kallsyms;
    return (is_given ? try_kallsyms(kernel, module, kernel->files.kallsyms)
                     : try_local_kallsyms(kernel, module)) ||
           fail_no_memory(err);
}

static bool try_file(struct kernel *kernel, struct kernel_part *module, struct error *err)
{
    struct dso *dso = module->dso;
    struct binary_request request = {
        .path = dso->long_name,
        .root = request_root(dso->machine_pid, kernel->setup.root),
        .build_id = dso->build_id,
        .pid = -1,
    };
    if (request.path[0] != '/' && !request.build_id.size)
        return true;
    if (!binary_load(&dso->binary, &request, kernel->setup.search, &dso->report, err))
        return false;
    const struct elf_file *file = dso->binary.code;
    if (has_names(dso) && file && file->header.e_type == ET_REL)
        return module_layout_read(file, &module->layout, &module->layout_is_partial) ||
               fail_no_memory(err);
    binary_deinit(&dso->binary);
    text_clear(&dso->report.source);
    dso->report.verified = false;
    return true;
}

// A kallsyms has all of the module's functions. The file stays only if none serves.
static bool replace_partial_file(struct kernel *kernel, struct kernel_part *module,
                                 struct error *err)
{
    struct dso *dso = module->dso;
    struct binary file = dso->binary;
    struct text source = dso->report.source;
    bool verified = dso->report.verified;
    search_report_tried(&dso->report, binary_path_of(&file, file.code),
                        "does not show where all its code is loaded");
    dso->binary = (struct binary){0};
    dso->report.source = (struct text){0};
    dso->report.verified = false;
    bool ok = try_any_kallsyms(kernel, module, err);
    if (has_names(dso)) {
        binary_deinit(&file);
        text_deinit(&source);
        range_map_deinit(&module->layout);
        module->layout = (struct range_map){0};
        module->layout_is_partial = false;
        return ok;
    }
    binary_deinit(&dso->binary);
    text_deinit(&dso->report.source);
    dso->binary = file;
    dso->report.source = source;
    dso->report.verified = verified;
    return ok;
}

static void advise(const struct kernel_part *module)
{
    struct dso *dso = module->dso;
    bool is_host = dso->machine_pid == HOST_PID;
    text_clear(&dso->report.advice);
    if (module->layout_is_partial)
        text_format(&dso->report.advice,
                    "%s has code after a section that the kernel sizes, such as .plt, so the file "
                    "does not show where that code was loaded. Give a kallsyms of the recorded "
                    "boot with %s.",
                    text_string(&dso->report.source), is_host ? "--kallsyms" : "--guestkallsyms");
    else if (has_names(dso))
        text_format(&dso->report.advice, "%s has no function at these addresses.",
                    text_string(&dso->report.source));
    else
        text_format(
            &dso->report.advice,
            "No file of the module that ran was found, and no kallsyms at hand lists the module "
            "where it was loaded. Put its .ko file under %s, or give a kallsyms of the "
            "recorded boot with %s.",
            is_host ? "--symfs" : "--guestmount", is_host ? "--kallsyms" : "--guestkallsyms");
}

static bool load_module(struct kernel *kernel, struct kernel_part *module, struct error *err)
{
    struct dso *dso = module->dso;
    dso->loaded = true;
    if (!dso->build_id.size)
        dso->build_id =
            dso_set_listed_build_id(kernel->setup.dsos, dso->machine_pid, dso->short_name);

    // Only the file has lines, and only it can be checked against a build id.
    bool file_first =
        kernel->setup.search->want_debug_info || (dso->build_id.size && !kernel->files.kallsyms);
    bool ok = (!file_first || try_file(kernel, module, err)) &&
              (!module->layout_is_partial || replace_partial_file(kernel, module, err)) &&
              (has_names(dso) || try_any_kallsyms(kernel, module, err)) &&
              (has_names(dso) || file_first || try_file(kernel, module, err));
    advise(module);
    if (ok && !has_names(dso) &&
        !stored_names_of_module(dso, module->start, module->end, kernel->setup.search))
        return fail_no_memory(err);
    return ok && (!search_report_ran_out_of_memory(&dso->report) || fail_no_memory(err));
}

bool kernel_modules_translate(struct kernel *kernel, struct kernel_part *module, uint64_t *address,
                              struct error *err)
{
    if (!module->dso->loaded && !load_module(kernel, module, err))
        return false;
    const struct range *section = range_map_find(&module->layout, *address);
    if (section)
        *address += section->offset - section->start;
    return true;
}

void kernel_modules_deinit(struct kernel *kernel)
{
    for (struct kernel_part *module = kernel->newest_module; module; module = module->older_module)
        range_map_deinit(&module->layout);
    hash_table_deinit(&kernel->modules_by_name);
}
