#include "machine/kernel/kernel_files.h"

#include "elf/kcore.h"
#include "elf/packed_elf.h"
#include "symbols/kernel/running_kernel.h"

#include <errno.h>

// How a file came to be tried, which decides what its absence means.
enum need {
    NEED_NAMED,    // by an option: an error
    NEED_EXPECTED, // in a folder that was named or recorded: a warning
    NEED_OPTIONAL, // the same, but a kernel without modules has no list of them
};

struct opening {
    struct kernel_files *files;
    struct diagnostics *diagnostics;
    struct error *err;
};

static enum path_origin origin_of(enum need need)
{
    return need == NEED_NAMED ? PATH_FROM_USER : PATH_FROM_RECORDING;
}

// Gives whether the export can go on after reading a file ended with `code`.
static bool tolerate(const struct opening *opening, const char *path, enum need need, int code)
{
    if (!code || (code == ENOENT && need == NEED_OPTIONAL))
        return true;
    if (code == ENOMEM)
        return fail_no_memory(opening->err);
    const char *cause = packed_elf_failure(code);
    if (need == NEED_NAMED || is_shortage(code))
        return FAIL(opening->err, ERROR_INPUT, "%s: %s", path, cause);
    diagnostics_add(opening->diagnostics, DIAGNOSTIC_UNUSABLE_FILE, path, 1,
                    "The file cannot be read: %s.", cause);
    return true;
}

static bool open_kallsyms(const struct opening *opening, const char *path, enum need need)
{
    if (!path)
        return fail_no_memory(opening->err);
    int code = kallsyms_load(path, origin_of(need), NULL, &opening->files->kallsyms);
    opening->files->user_named_kallsyms = need == NEED_NAMED;
    return tolerate(opening, path, need, code);
}

static bool open_modules(const struct opening *opening, const char *path, enum need need)
{
    if (!path)
        return fail_no_memory(opening->err);
    struct module_list *list = &opening->files->modules;
    int code = module_list_load(list, path, origin_of(need));
    if (list->hidden_count && !list->modules.count)
        diagnostics_add(opening->diagnostics, DIAGNOSTIC_UNUSABLE_FILE, path, 1,
                        "The file has only zeros for addresses: read /proc/modules as root, or "
                        "with the sysctl kernel.kptr_restrict set to 0.");
    unread_lines_report(&list->unread, path, MODULE_LINE_FORM, DIAGNOSTIC_UNUSABLE_FILE,
                        opening->diagnostics);
    return tolerate(opening, path, need, code);
}

static const char *path_in(const struct opening *opening, const char *folder, const char *name)
{
    return arena_format(&opening->files->paths, "%s/%s", folder, name);
}

static bool open_kcore(const struct opening *opening, const char *path)
{
    if (!path)
        return fail_no_memory(opening->err);
    int code = kcore_read_segments(path, &opening->files->kcore);
    opening->files->kcore_path = code ? NULL : path;
    return tolerate(opening, path, NEED_EXPECTED, code);
}

static bool open_kcore_dir(const struct opening *opening, const char *folder, enum need need)
{
    return (opening->files->kallsyms ||
            open_kallsyms(opening, path_in(opening, folder, "kallsyms"), need)) &&
           open_modules(opening, path_in(opening, folder, "modules"), NEED_OPTIONAL) &&
           open_kcore(opening, path_in(opening, folder, "kcore"));
}

static bool open_host_files(const struct opening *opening, const struct symbol_search *search)
{
    if (search->vmlinux && !tolerate(opening, search->vmlinux, NEED_NAMED,
                                     packed_elf_open(search->vmlinux, PATH_FROM_USER,
                                                     &opening->files->unchecked_vmlinux)))
        return false;
    if (search->kallsyms && !open_kallsyms(opening, search->kallsyms, NEED_NAMED))
        return false;
    if (search->kcore_dir)
        return open_kcore_dir(opening, search->kcore_dir, NEED_NAMED);
    return search->kallsyms || !search->recorded_kcore_dir ||
           open_kcore_dir(opening, search->recorded_kcore_dir, NEED_EXPECTED);
}

// No kallsyms holds a build id, but that of /proc/kallsyms can be had.
static bool identify_kallsyms(const struct opening *opening, const struct symbol_search *search)
{
    struct kernel_files *files = opening->files;
    if (!files->kallsyms)
        return true;
    const char *running = path_in(opening, search->system_root, "proc/kallsyms");
    return (running && (strcmp(files->kallsyms->path, running) != 0 ||
                        running_kernel_build_id(search, &files->kallsyms_id))) ||
           fail_no_memory(opening->err);
}

bool kernel_files_open(struct kernel_files *files, const struct kernel_setup *setup,
                       struct error *err)
{
    const struct symbol_search *search = setup->search;
    const struct opening *opening = &(struct opening){files, setup->diagnostics, err};
    if (setup->machine_pid == HOST_PID)
        return open_host_files(opening, search) && identify_kallsyms(opening, search);
    if (setup->root)
        return open_kallsyms(opening, path_in(opening, setup->root, "proc/kallsyms"),
                             NEED_EXPECTED) &&
               open_modules(opening, path_in(opening, setup->root, "proc/modules"), NEED_OPTIONAL);
    return (!search->guest_kallsyms ||
            open_kallsyms(opening, search->guest_kallsyms, NEED_NAMED)) &&
           (!search->guest_modules || open_modules(opening, search->guest_modules, NEED_NAMED));
}

static void reject(struct kernel_files *files, const char *path, const char *defect,
                   struct diagnostics *diagnostics)
{
    diagnostics_add(diagnostics, DIAGNOSTIC_UNUSABLE_FILE, path, 1, "The file %s.", defect);
    text_format(&files->rejections, "%s%s %s.", files->rejections.length ? " " : "", path, defect);
}

// The user's word outranks such signs, so the file is still used. `mismatch` may be NULL.
static void warn_of_mismatch(const char *path, const char *mismatch,
                             struct diagnostics *diagnostics)
{
    if (mismatch)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNUSABLE_FILE, path, 1,
                        "The file seems to be another kernel's, as %s. Its names were used, and "
                        "are probably wrong: take the file from the kernel that was recorded.",
                        mismatch);
}

static void check_kallsyms(struct kernel_files *files, const struct recorded_kernel *recorded,
                           struct diagnostics *diagnostics)
{
    struct kallsyms *kallsyms = files->kallsyms;
    const char *defect = kallsyms_defect(kallsyms, recorded, &files->kallsyms_shift);
    if (!defect && recorded->build_id.size && files->kallsyms_id.size &&
        !build_id_matches(&recorded->build_id, &files->kallsyms_id))
        defect = "is the running kernel's, whose build id is not the recorded one";
    if (defect) {
        reject(files, kallsyms->path, defect, diagnostics);
        kallsyms_destroy(kallsyms);
        files->kallsyms = NULL;
        return;
    }
    warn_of_mismatch(kallsyms->path, recorded_kernel_mismatch(recorded, &kallsyms->landmarks),
                     diagnostics);
    unread_lines_report(&kallsyms->unread, kallsyms->path, KALLSYMS_LINE_FORM,
                        DIAGNOSTIC_UNUSABLE_FILE, diagnostics);
}

static bool check_vmlinux(struct kernel_files *files, struct binary_cache *cache,
                          const struct recorded_kernel *recorded, struct diagnostics *diagnostics)
{
    const char *defect, *path = arena_copy_string(&files->paths, files->unchecked_vmlinux->path);
    if (!path)
        return false;
    bool ok = vmlinux_read(&files->vmlinux, files->unchecked_vmlinux, cache, recorded, &defect);
    files->unchecked_vmlinux = NULL;
    if (defect)
        reject(files, path, defect, diagnostics);
    else if (!recorded->build_id.size)
        warn_of_mismatch(path, recorded_kernel_mismatch(recorded, &files->vmlinux.landmarks),
                         diagnostics);
    return ok;
}

// Unlike symbols, a layout of memory holds only for the boot that it was taken from.
static void check_kcore(struct kernel_files *files, struct diagnostics *diagnostics)
{
    const struct kallsyms *kallsyms = files->kallsyms;
    if (kallsyms && !files->kallsyms_shift &&
        range_map_find(&files->kcore, max_u64(kallsyms->landmarks.text, kallsyms->landmarks.stext)))
        return;
    if (kallsyms)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNUSABLE_FILE, files->kcore_path, 1,
                        "The file is from another boot: the kernel is not at its recorded address. "
                        "The names come from kallsyms alone.");
    range_map_deinit(&files->kcore);
}

bool kernel_files_check(struct kernel_files *files, struct binary_cache *cache,
                        const struct recorded_kernel *recorded, struct diagnostics *diagnostics,
                        struct error *err)
{
    if (files->checked)
        return true;
    files->checked = true;
    if (files->kallsyms)
        check_kallsyms(files, recorded, diagnostics);
    if (files->kcore_path)
        check_kcore(files, diagnostics);
    if (files->kallsyms_shift)
        module_list_deinit(&files->modules); // of another boot too
    bool ok = !files->unchecked_vmlinux || check_vmlinux(files, cache, recorded, diagnostics);
    return (ok && !files->rejections.failed) || fail_no_memory(err);
}

void kernel_files_deinit(struct kernel_files *files)
{
    kallsyms_destroy(files->kallsyms);
    elf_file_close(files->unchecked_vmlinux);
    vmlinux_deinit(&files->vmlinux);
    module_list_deinit(&files->modules);
    range_map_deinit(&files->kcore);
    text_deinit(&files->rejections);
    arena_deinit(&files->paths);
}
