// A file is the recorded kernel's if it has, or is filed under, the recorded build id. With no id
// recorded, only the running kernel is considered, and it must have the recorded size of text and,
// if there is one, the recorded release.
//
// Either way the recording must hold the reference symbol's address. Each boot puts the same
// kernel somewhere else, so without that address any name would be a guess.
#include "symbols/kernel/kernel_search.h"

#include "elf/packed_elf.h"
#include "symbols/find/debug_places.h"
#include "symbols/find/debuginfod.h"
#include "symbols/kernel/running_kernel.h"

#include <errno.h>

// Gives whether the search is over.
PRINTF_LIKE(3, 4)
static bool try_vmlinux(struct kernel_search *search, struct search_report *report,
                        const char *path_format, ...)
{
    struct text path = {0};
    PASS_FORMAT(path_format, text_format_list, &path);
    struct elf_file *file;
    int code = path.failed ? ENOMEM : packed_elf_open(path.bytes, PATH_FROM_RECORDING, &file);
    const char *defect = code ? packed_elf_failure(code) : NULL;
    if (!code && !vmlinux_read(&search->vmlinux, file, search->options->binaries, &search->recorded,
                               &defect))
        code = ENOMEM;
    search->out_of_memory |=
        search_note_failure(search->options, text_string(&path), code) == ENOMEM;
    search_report_tried(report, text_string(&path), "%s", defect ? defect : "the recorded kernel");
    text_deinit(&path);
    return !defect;
}

static bool try_vmlinux_by_id(struct kernel_search *search, const struct debug_place *at,
                              const char *suffix, struct search_report *report)
{
    char id[BUILD_ID_TEXT_SIZE];
    build_id_format(&search->recorded.build_id, id);
    return try_vmlinux(search, report, "%s%s/.build-id/%.2s/%s%s", at->root, at->tree, id, id + 2,
                       suffix);
}

// Where distributions and `make install` put a kernel.
static bool try_vmlinux_by_release(struct kernel_search *search, const char *root,
                                   struct search_report *report)
{
    const char *release = search->options->os_release;
    return release &&
           (try_vmlinux(search, report, "%s/boot/vmlinux-%s", root, release) ||
            try_vmlinux(search, report, "%s/usr/lib/debug/boot/vmlinux-%s", root, release) ||
            try_vmlinux(search, report, "%s/lib/modules/%s/build/vmlinux", root, release) ||
            try_vmlinux(search, report, "%s/usr/lib/debug/lib/modules/%s/vmlinux", root, release) ||
            try_vmlinux(search, report, "%s/usr/lib/debug/boot/vmlinux-%s.debug", root, release));
}

static bool try_vmlinux_under_root(struct kernel_search *search, const struct debug_place *at,
                                   struct search_report *report)
{
    return try_vmlinux_by_id(search, at, ".debug", report) ||
           try_vmlinux_by_release(search, at->root, report) ||
           try_vmlinux(search, report, "%s/boot/vmlinux", at->root) ||
           try_vmlinux(search, report, "%s/vmlinux",
                       at->kind == DEBUG_PLACE_SYMFS ? at->root : ".");
}

void kernel_search_vmlinux(struct kernel_search *search, struct search_report *report)
{
    if (!search->recorded.build_id.size || !search->recorded.reference)
        return;
    // The first match ends this search, even one without DWARF, so the user's folders come first.
    for (struct debug_place at = {0}; debug_place_next(&at, search->options, NULL);)
        if (at.kind == DEBUG_PLACE_FOLDER && (try_vmlinux_by_id(search, &at, ".debug", report) ||
                                              try_vmlinux(search, report, "%s/vmlinux", at.root)))
            return;
    for (struct debug_place at = {0}; debug_place_next(&at, search->options, NULL);) {
        if (at.kind == DEBUG_PLACE_CACHE && try_vmlinux_by_id(search, &at, "/elf", report))
            return;
        if (at.kind == DEBUG_PLACE_SYMFS || at.kind == DEBUG_PLACE_OWN_ROOT) {
            try_vmlinux_under_root(search, &at, report);
            return; // a kernel is sought under one root only
        }
    }
}

void kernel_search_download(struct kernel_search *search, struct search_report *report)
{
    const struct recorded_kernel *recorded = &search->recorded;
    if (!search->options->debuginfod || !recorded->build_id.size || !recorded->reference)
        return;
    char *path = NULL;
    int code = debuginfod_download(DOWNLOAD_DEBUG_FILE, &recorded->build_id, search->options,
                                   report, &path);
    search->out_of_memory |= code == ENOMEM;
    if (!code)
        try_vmlinux(search, report, "%s", path);
    free(path);
}

// Why the recorded kernel is not the running one, short of reading its symbols; NULL if it may be.
static const char *doubt_running_kernel(struct kernel_search *search, struct build_id *running_id)
{
    const struct symbol_search *options = search->options;
    if (search->is_guest)
        return "the host's, not the guest's";
    search->out_of_memory |= !running_kernel_build_id(options, running_id);
    if (search->recorded.build_id.size)
        return build_id_matches(&search->recorded.build_id, running_id)
                   ? NULL
                   : "another kernel's: the build id differs";
    if (!search->recorded.text_size)
        return "the recording has no build id and no size to check it by";
    if (!options->os_release)
        return NULL;
    struct text release = {0};
    search->out_of_memory |= !running_kernel_release(options, &release);
    bool same = strcmp(text_string(&release), options->os_release) == 0;
    text_deinit(&release);
    return same ? NULL : "another kernel's: the release differs";
}

static const char *find_defect(const struct kallsyms *kallsyms,
                               const struct recorded_kernel *recorded)
{
    uint64_t shift;
    const char *defect = kallsyms_defect(kallsyms, recorded, &shift);
    if (defect)
        return defect;
    if (!recorded->build_id.size && !recorded_kernel_has_size_of(recorded, &kallsyms->landmarks))
        return "another kernel's: the size of its text differs";
    return NULL;
}

static bool try_kallsyms(struct kernel_search *search, enum kallsyms_place place,
                         const struct text *path, struct search_report *report)
{
    struct kallsyms *kallsyms;
    int code = kallsyms_load(text_string(path), PATH_FROM_RECORDING, &search->stop, &kallsyms);
    search->out_of_memory |=
        search_note_failure(search->options, text_string(path), code) == ENOMEM;
    const char *defect = code ? file_failure(code) : find_defect(kallsyms, &search->recorded);
    // The cache's copy is passed over if it is damaged: /proc may still have the whole.
    if (!defect && place == KALLSYMS_CACHED && kallsyms->unread.count)
        defect = "damaged";
    search_report_tried(report, text_string(path), "%s", defect ? defect : "the recorded kernel's");
    if (!defect) {
        search->kallsyms[place] = kallsyms;
        return true;
    }
    if (kallsyms && place == KALLSYMS_RUNNING && !kallsyms->core.symbols.count)
        search->addresses_hidden = true;
    kallsyms_destroy(kallsyms);
    return false;
}

static void seek_cached(struct kernel_search *search, struct text *path,
                        struct search_report *report)
{
    // A copy of the running kernel's stands in for /proc, and is checked in the same way.
    struct build_id wanted = search->recorded.build_id;
    const char *cache = search->options->buildid_dir;
    if (!cache || (!wanted.size && doubt_running_kernel(search, &wanted)) || !wanted.size)
        return;
    char id[BUILD_ID_TEXT_SIZE];
    build_id_format(&wanted, id);
    text_format(path, "%s/[kernel.kallsyms]/%s/kallsyms", cache, id);
    if (try_kallsyms(search, KALLSYMS_CACHED, path, report))
        return;
    text_clear(path);
    text_format(path, "%s/.build-id/%.2s/%s/kallsyms", cache, id, id + 2);
    try_kallsyms(search, KALLSYMS_CACHED, path, report);
}

static void seek_running(struct kernel_search *search, struct text *path,
                         struct search_report *report)
{
    text_format(path, "%s/proc/kallsyms", search->options->system_root);
    const char *doubt = doubt_running_kernel(search, &(struct build_id){0});
    if (doubt)
        search_report_tried(report, text_string(path), "%s", doubt);
    else
        try_kallsyms(search, KALLSYMS_RUNNING, path, report);
}

const struct kallsyms *kernel_search_kallsyms(struct kernel_search *search,
                                              enum kallsyms_place place,
                                              struct search_report *report)
{
    if (!search->sought[place] && search->recorded.reference) {
        struct text path = {0};
        (place == KALLSYMS_CACHED ? seek_cached : seek_running)(search, &path, report);
        search->out_of_memory |= path.failed;
        text_deinit(&path);
    }
    search->sought[place] = true;
    return search->kallsyms[place];
}

void kernel_search_deinit(struct kernel_search *search)
{
    vmlinux_deinit(&search->vmlinux);
    for (size_t place = 0; place < KALLSYMS_PLACE_COUNT; place++)
        kallsyms_destroy(search->kallsyms[place]);
    *search = (struct kernel_search){0};
}
