#include "symbols/dwarf/dwarf_links.h"

#include "elf/dwarf_guard.h"
#include "elf/elf_mapping.h"
#include "symbols/find/debug_places.h"
#include "symbols/find/debuginfod.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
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
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&path, format, arguments);
    va_end(arguments);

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

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    const char *string = dwarf_formstring(dwarf_attr(entry, name, &attribute));
    return string ? string : "";
}

// Follows a relative path from the present one; an absolute path replaces it.
static void follow(struct text *path, const char *next)
{
    if (*next == '/')
        text_clear(path);
    else if (path->length && path->bytes[path->length - 1] != '/')
        text_append_string(path, "/");
    text_append_string(path, next);
}

// Sets `path`, and tells whether libdw may open it: it could block, or act on a device.
static bool vet_split_file(const struct symbol_search *search, struct text *path,
                           const char *folder, const char *subfolder, const char *name)
{
    struct stat status;
    follow(path, folder);
    follow(path, subfolder);
    follow(path, name);
    if (stat(text_string(path), &status) < 0)
        return true;
    if (S_ISREG(status.st_mode))
        search_watch_file(search, text_string(path), &status);
    return S_ISREG(status.st_mode);
}

// libdw does not tell why it did without a file, and its next try overwrites errno.
static void note_shortage(const struct symbol_search *search, struct text *path, const char *folder,
                          const char *name)
{
    struct elf_file *file;
    follow(path, folder);
    follow(path, name);
    int code = elf_file_open(text_string(path), &file);
    if (!code && !elf_file_dwarf(file) && errno == ENOMEM)
        code = ENOMEM;
    search_note_failure(search, text_string(path), code);
    elf_file_close(file);
}

// libdw passes over a section that does not inflate. If it does at a second try, it is not damaged.
static bool lacked_memory_to_inflate(Elf *elf)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        bool is_read = name && (has_prefix(name, ".debug_str") || has_prefix(name, ".debug_line") ||
                                has_prefix(name, ".debug_rnglists"));
        if (is_read && (elf_compress(section, 0, 0) >= 0 || errno == ENOMEM))
            return true;
    }
    return false;
}

// Only libdw can tie a split unit to its skeleton, and it opens the file itself: beside the binary,
// then in the compilation's folder. So we look at both places before it does.
bool dwarf_link_split(const struct dwarf_file *file, const struct symbol_search *search,
                      Dwarf_Die *skeleton, Dwarf_Die *whole, struct text *path)
{
    bool standard = dwarf_hasattr(skeleton, DW_AT_dwo_name);
    const char *name = string_of(skeleton, standard ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
    const char *subfolder = string_of(skeleton, DW_AT_comp_dir);
    *whole = (Dwarf_Die){0};
    if (errno == ENOMEM)
        return false;
    if (!vet_split_file(search, path, file->folder, "", name) ||
        !vet_split_file(search, path, file->folder, subfolder, name) || path->failed)
        return !path->failed;
    errno = 0;
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, whole, NULL, NULL, NULL);
    search_note_failure(search, text_string(path), errno);
    if (whole->cu) {
        Dwarf *split = dwarf_guard_adopt(dwarf_cu_getdwarf(whole->cu));
        if (lacked_memory_to_inflate(dwarf_getelf(split)) ||
            !elf_mapping_pin_end(dwarf_getelf(split)))
            return false;
    } else {
        struct text first = {0};
        note_shortage(search, &first, file->folder, name);
        path->failed |= first.failed;
        text_deinit(&first);
    }

    // No tool links a .dwo file to a further one, and libdw would open that unchecked.
    const void *id;
    if (whole->cu && dwelf_dwarf_gnu_debugaltlink(dwarf_cu_getdwarf(whole->cu), &name, &id))
        *whole = (Dwarf_Die){0};
    return !path->failed;
}
