#include "symbols/dwarf/shared_file.h"

#include "symbols/find/debug_places.h"
#include "symbols/find/debuginfod.h"

#include <errno.h>

struct shared_search {
    const struct dwarf_file *file;
    const struct symbol_search *options;
    struct dwarf_file *shared;
    bool out_of_memory;
};

PRINTF_LIKE(2, 3) static void try_shared(struct shared_search *search, const char *format, ...)
{
    if (search->shared->dwarf)
        return;
    struct text path = {0};
    PASS_FORMAT(format, text_format_list, &path);

    struct elf_file *found;
    int code = search_note_failure(search->options, text_string(&path),
                                   elf_file_open(text_string(&path), &found));
    search->out_of_memory |= path.failed || code == ENOMEM;
    if (!code && build_id_matches(&found->build_id, &search->file->shared_id)) {
        dwarf_file_deinit(search->shared);
        search->out_of_memory |=
            !dwarf_file_open(search->shared, found, found->path, found, search->options);
    }
    elf_file_close(found);
    text_deinit(&path);
}

static void try_place(struct shared_search *search, const struct debug_place *at)
{
    if (at->kind == DEBUG_PLACE_CACHE || at->kind == DEBUG_PLACE_SYMFS_CACHE)
        return; // perf caches only what was mapped
    char id[BUILD_ID_TEXT_SIZE] = {0};
    build_id_format(&search->file->shared_id, id);
    try_shared(search, "%s%s/.build-id/%.2s/%s.debug", at->root, at->tree, id, id + 2);
    const char *link = search->file->shared_path;
    if (has_prefix(link, SYSTEM_DEBUG_TREE "/"))
        try_shared(search, "%s%s%s", at->root, at->tree, link + strlen(SYSTEM_DEBUG_TREE));
    if (at->kind == DEBUG_PLACE_SYMFS)
        try_shared(search, "%s/%s", at->root, link);
}

// The caller reports the file as missing, so the download's own account is dropped.
static void try_download(struct shared_search *search)
{
    struct search_report account = {0};
    char *path = NULL;
    int code = debuginfod_download(DOWNLOAD_DEBUG_FILE, &search->file->shared_id, search->options,
                                   &account, &path);
    if (!code)
        try_shared(search, "%s", path);
    search->out_of_memory |= code == ENOMEM || search_report_ran_out_of_memory(&account);
    search_report_deinit(&account);
    free(path);
}

bool dwarf_link_shared(struct dwarf_file *file, const struct symbol_search *search,
                       struct dwarf_file *shared)
{
    struct shared_search seeking = {.file = file, .options = search, .shared = shared};
    for (struct debug_place at = {0}; debug_place_next(&at, search, NULL);)
        try_place(&seeking, &at);
    if (*file->shared_path != '/')
        try_shared(&seeking, "%s%s", file->folder, file->shared_path);
    else if (may_use_own_root(search))
        try_shared(&seeking, "%s", file->shared_path);
    if (!shared->dwarf && search->debuginfod && file->shared_id.size)
        try_download(&seeking);
    if (shared->dwarf)
        dwarf_setalt(file->dwarf, shared->dwarf);
    return !seeking.out_of_memory;
}
