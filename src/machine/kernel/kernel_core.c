// The core kernel's names, and with them its extent: the recorded one is often useless, as on Arm,
// where it reaches to the top of memory. In order of rank they come from a vmlinux, a kallsyms that
// the user named or that came with the recording, perf's cached kallsyms, and /proc/kallsyms.
//
// The cached copy may be of another boot, which moves the core but changes nothing in it. It is a
// plain file, whereas the kernel takes about 50 ms to produce /proc/kallsyms.
#include "machine/kernel/kernel_internal.h"
#include "machine/stored_names.h"

static bool is_host(const struct kernel *kernel)
{
    return kernel->setup.machine_pid == HOST_PID;
}

static void seek_vmlinux(void *argument)
{
    struct kernel *kernel = argument;
    kernel_search_vmlinux(&kernel->search, &kernel->search_report);
}

// Runs as a task.
static void seek_any_source(void *argument)
{
    struct kernel *kernel = argument;
    seek_vmlinux(kernel);
    if (!kernel->search.vmlinux.binary.code &&
        !kernel_search_kallsyms(&kernel->search, KALLSYMS_CACHED, &kernel->search_report))
        kernel_search_kallsyms(&kernel->search, KALLSYMS_RUNNING, &kernel->search_report);
}

static void prepare_search(struct kernel *kernel)
{
    kernel->search.options = kernel->setup.search;
    kernel->search.recorded = kernel->recorded;
    kernel->search.is_guest = !is_host(kernel);
}

// With files at hand, what is left to seek depends on whether they fit.
void kernel_prefetch(struct kernel *kernel)
{
    if (task_is_started(&kernel->task) || kernel->core.dso || kernel->files.checked ||
        kernel->files.kallsyms || kernel->files.unchecked_vmlinux)
        return;
    prepare_search(kernel);
    task_start(&kernel->task, kernel->setup.workers, seek_any_source, kernel);
}

void kernel_core_abandon_search(struct kernel *kernel)
{
    atomic_store(&kernel->search.stop, true);
    task_abandon(&kernel->task);
    kernel_search_deinit(&kernel->search);
    search_report_deinit(&kernel->search_report);
    kernel->search_report = (struct search_report){0};
}

static void finish_search(struct kernel *kernel)
{
    const struct kernel_files *files = &kernel->files;
    struct kernel_search *search = &kernel->search;
    bool is_given = files->kallsyms || files->user_named_kallsyms;
    bool wants_lines = kernel->setup.search->want_debug_info;
    if (task_is_started(&kernel->task)) {
        task_wait(&kernel->task);
    } else {
        prepare_search(kernel);
        if (files->vmlinux.binary.code || (is_given && !wants_lines))
            return;
        (is_given ? seek_vmlinux : seek_any_source)(kernel);
    }
    // A download is too dear to start on a guess, or for names that kallsyms has.
    bool has_names = search->kallsyms[KALLSYMS_CACHED] || search->kallsyms[KALLSYMS_RUNNING];
    if (!search->vmlinux.binary.code && (wants_lines || !has_names))
        kernel_search_download(search, &kernel->search_report);
}

// Old versions of perf end the kernel's map at the first module, or just before it.
static bool mapping_ends_at_module(const struct kernel *kernel)
{
    const struct range *next = range_map_next(&kernel->maps, kernel->end);
    return next && next->start - kernel->end <= 1;
}

bool kernel_core_check_files(struct kernel *kernel, struct error *err)
{
    struct kernel_files *files = &kernel->files;
    if (is_host(kernel) && !files->checked && !files->kallsyms && !files->user_named_kallsyms &&
        !stored_kallsyms_read(kernel->setup.search, &files->kallsyms))
        return fail_no_memory(err);
    struct recorded_kernel recorded = kernel->recorded;
    if (mapping_ends_at_module(kernel))
        recorded.text_size = 0;
    return kernel_files_check(files, kernel->setup.search->binaries, &recorded,
                              kernel->setup.diagnostics, err);
}

// The functions below give false when memory runs out.

// `long_name` is the file in whose offsets the symbols are, or NULL if they are addresses.
static bool make_dso(struct kernel *kernel, const char *long_name, struct error *err)
{
    int32_t pid = kernel->setup.machine_pid;
    const char *name = pid == HOST_PID ? "[kernel.kallsyms]"
                       : pid == DEFAULT_GUEST_PID
                           ? "[guest.kernel.kallsyms]"
                           : arena_format(&kernel->arena, "[guest.kernel.kallsyms.%d]", pid);
    struct dso *dso = name ? dso_set_add(kernel->setup.dsos, DSO_KERNEL, pid, name,
                                         long_name ? long_name : name, err)
                           : NULL;
    if (!dso)
        return false;
    dso->loaded = true;
    dso->build_id = kernel->recorded.build_id;
    dso->report = kernel->search_report;
    kernel->search_report = (struct search_report){0};
    kernel->core.dso = dso;
    return true;
}

static bool fill_with_core(struct kernel *kernel, uint64_t start, uint64_t end, uint64_t offset)
{
    return range_map_fill_gaps(&kernel->maps, (struct range){start, end, offset, &kernel->core});
}

static void credit(struct kernel *kernel, const char *path, bool was_given, bool verified)
{
    struct search_report *report = &kernel->core.dso->report;
    if (was_given)
        search_report_tried(report, path, "given for this kernel");
    text_append_string(&report->source, path);
    text_format(&report->advice, "%s has no function at these addresses.", path);
    report->verified = verified;
}

static bool adopt_vmlinux(struct kernel *kernel, struct vmlinux *vmlinux, struct error *err)
{
    const struct elf_file *file = vmlinux->binary.code;
    const char *path = binary_path_of(&vmlinux->binary, file);
    if (!make_dso(kernel, path, err))
        return false;
    struct dso *dso = kernel->core.dso;
    credit(kernel, path, vmlinux == &kernel->files.vmlinux, dso->build_id.size);
    dso->build_id = file->build_id;
    dso->binary = vmlinux->binary;
    vmlinux->binary = (struct binary){0};
    if (!kernel->recorded.reference)
        diagnostics_add(kernel->setup.diagnostics, DIAGNOSTIC_UNUSABLE_FILE, path, 1,
                        "The recording does not say where the kernel was loaded, so the file's own "
                        "addresses were used. With KASLR they are wrong: give a kallsyms of the "
                        "recorded boot instead.");
    vector_each (segment, &file->segments) {
        uint64_t start = segment->address + vmlinux->shift;
        if (segment->executable &&
            !fill_with_core(kernel, start, add_saturating(start, segment->file_size),
                            segment->offset))
            return false;
    }
    return true;
}

// Moves a table to its recorded addresses, dropping what would wrap around.
static void shift_table(struct symbol_table *table, uint64_t shift, bool downwards)
{
    size_t kept = 0;
    vector_each (symbol, &table->symbols) {
        uint64_t start = symbol->start + shift;
        if ((start < symbol->start) != downwards)
            continue;
        symbol->end = add_saturating(start, symbol->end - symbol->start);
        symbol->start = start;
        table->symbols.items[kept++] = *symbol;
    }
    table->symbols.count = kept;
}

static bool adopt_kallsyms(struct kernel *kernel, struct kallsyms *kallsyms, struct error *err)
{
    const struct recorded_kernel *recorded = &kernel->recorded;
    bool was_given = kallsyms == kernel->files.kallsyms;
    if (!make_dso(kernel, NULL, err))
        return false;
    credit(kernel, kallsyms->path, was_given, !was_given && recorded->build_id.size);
    struct symbol_table *table = &kernel->core.dso->binary.table;
    *table = kallsyms->core;
    kallsyms->core = (struct symbol_table){0};
    uint64_t shift;
    recorded_kernel_shift(recorded, &kallsyms->landmarks, &shift);
    if (shift)
        shift_table(table, shift, recorded->reference < recorded->reference - shift);
    const struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count;
    // The recorded text stays the kernel's even if the file was cut short.
    return (!count ||
            fill_with_core(kernel, symbols[0].start, symbols[count - 1].end, symbols[0].start)) &&
           (!recorded->text_size || mapping_ends_at_module(kernel) ||
            fill_with_core(kernel, kernel->start, kernel->end, kernel->start));
}

// A kcore tells what else was the kernel's memory. Its segments span modules and BPF programs, and
// perf's copy lacks the kernel's init text, so it replaces no map: each segment is split around
// them.
static bool merge_kcore(struct kernel *kernel)
{
    const struct range_map *segments = &kernel->files.kcore;
    kernel->kcore.dso = kernel->core.dso;
    for (const struct range *segment = range_map_next(segments, 0); segment;
         segment = range_map_next(segments, segment->end)) {
        struct range range = {segment->start, segment->end, segment->offset, &kernel->kcore};
        if (!range_map_fill_gaps(&kernel->maps, range))
            return false;
    }
    return true;
}

static const char *explain_missing_names(const struct kernel *kernel)
{
    if (kernel->files.rejections.length)
        return text_string(&kernel->files.rejections);
    if (!is_host(kernel))
        return "The guest kernel's symbols were not found. Give a copy of the guest's "
               "/proc/kallsyms with --guestkallsyms, or its root folder under --guestmount.";
    if (!kernel->recorded.reference && kernel->setup.search->maps_come_last)
        return "With --tail-synthesize, perf says where the kernel was loaded only after the "
               "samples. Record without it, or give a kallsyms of the same boot with --kallsyms.";
    if (!kernel->recorded.reference)
        return "The recording does not say where the kernel was loaded, as happens when the sysctl "
               "kernel.kptr_restrict hides that from perf. Record as root, or give a kallsyms of "
               "the same boot with --kallsyms.";
    if (kernel->search.addresses_hidden)
        return "/proc/kallsyms shows this user only zeros for addresses. Export as root, or set "
               "the sysctl kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1.";
    if (!kernel->recorded.build_id.size && !kernel->recorded.text_size)
        return "The recording has neither the kernel's build id nor its size, so nothing shows "
               "which kernel ran. Give that kernel's /proc/kallsyms with --kallsyms.";
    return "The recorded kernel is not the running one, and its symbols were not found. Give a "
           "copy of its /proc/kallsyms with --kallsyms, or its vmlinux with --vmlinux.";
}

static bool do_without_files(struct kernel *kernel, struct error *err)
{
    if (!make_dso(kernel, NULL, err))
        return false;
    text_append_string(&kernel->core.dso->report.advice, explain_missing_names(kernel));
    return stored_names_of_kernel(kernel->core.dso, kernel->setup.search) &&
           fill_with_core(kernel, kernel->start, kernel->end, kernel->start);
}

static bool adopt_best_source(struct kernel *kernel, struct error *err)
{
    struct vmlinux *vmlinuxes[] = {&kernel->files.vmlinux, &kernel->search.vmlinux};
    for (size_t i = 0; i < COUNT_OF(vmlinuxes); i++)
        if (vmlinuxes[i]->binary.code)
            return adopt_vmlinux(kernel, vmlinuxes[i], err);
    struct kallsyms *lists[] = {kernel->files.kallsyms, kernel->search.kallsyms[KALLSYMS_CACHED],
                                kernel->search.kallsyms[KALLSYMS_RUNNING]};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i])
            return adopt_kallsyms(kernel, lists[i], err);
    return do_without_files(kernel, err);
}

bool kernel_core_load(struct kernel *kernel, struct error *err)
{
    if (!kernel_core_check_files(kernel, err) || !kernel_modules_add_listed(kernel, err))
        return false;
    finish_search(kernel);
    return (!kernel->search.out_of_memory && adopt_best_source(kernel, err) &&
            merge_kcore(kernel) && !search_report_ran_out_of_memory(&kernel->core.dso->report)) ||
           fail_no_memory(err);
}
