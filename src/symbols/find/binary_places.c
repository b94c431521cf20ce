// Where a binary's files may be, in the order of the search. The binary comes first, since it holds
// the debug link, and a build id where the recording has none. The network comes last.
#include "symbols/find/binary_hunt.h"

#include "base/file.h"
#include "elf/vdso.h"
#include "symbols/find/debug_places.h"
#include "symbols/find/debuginfod.h"

#include <errno.h>

// The mapped path, taken apart.
struct mapped_path {
    const char *whole, *name;
    int folder_length; // with its last slash
};

static struct mapped_path split_path(const char *path)
{
    const char *name = path_base_name(path);
    return (struct mapped_path){path, name, (int)(name - path)};
}

static void try_by_id(struct binary_hunt *hunt, const char *root, const char *tree,
                      const char *suffix)
{
    char id[BUILD_ID_TEXT_SIZE];
    if (*build_id_format(&hunt->id, id))
        binary_hunt_try(hunt, PLACE_OTHER, "%s%s/.build-id/%.2s/%s%s", root, tree, id, id + 2,
                        suffix);
}

// An entry of perf's cache is a folder, or in old caches the file itself.
static void try_cache(struct binary_hunt *hunt, const char *root, const char *cache)
{
    try_by_id(hunt, root, cache, is_vdso_path(hunt->request->path) ? "/vdso" : "/elf");
    try_by_id(hunt, root, cache, "/debug");
    try_by_id(hunt, root, cache, "");
}

// A tree laid out as /usr/lib/debug is, by any distribution.
static void try_debug_tree(struct binary_hunt *hunt, const char *root, const char *tree)
{
    struct mapped_path path = split_path(hunt->request->path);
    try_by_id(hunt, root, tree, ".debug");
    try_by_id(hunt, root, tree, "");
    if (path.whole[0] != '/')
        return;
    if (hunt->link_name)
        binary_hunt_try(hunt, PLACE_OTHER, "%s%s%.*s%s", root, tree, path.folder_length, path.whole,
                        hunt->link_name);
    binary_hunt_try(hunt, PLACE_OTHER, "%s%s%s.debug", root, tree, path.whole);
    binary_hunt_try(hunt, PLACE_OTHER, "%s%s%s", root, tree, path.whole);
    if (has_prefix(path.whole, "/usr/")) // packaged before /lib became a link into /usr
        binary_hunt_try(hunt, PLACE_OTHER, "%s%s%s", root, tree, path.whole + 4);
}

// Files that were copied into one folder.
static void try_flat_folder(struct binary_hunt *hunt, const char *folder)
{
    const char *name = path_base_name(hunt->request->path);
    bool has_check = hunt->id.size || hunt->binary->code;
    binary_hunt_try(hunt, has_check || hunt->request->root ? PLACE_OTHER : PLACE_GUESSED, "%s/%s",
                    folder, name);
    if (hunt->link_name)
        binary_hunt_try(hunt, PLACE_OTHER, "%s/%s", folder, hunt->link_name);
    binary_hunt_try(hunt, PLACE_OTHER, "%s/%s.debug", folder, name);
}

static void try_beside_binary(struct binary_hunt *hunt, const char *root)
{
    struct mapped_path path = split_path(hunt->request->path);
    if (path.whole[0] != '/')
        return;
    if (hunt->link_name)
        binary_hunt_try(hunt, PLACE_OTHER, "%s%.*s%s", root, path.folder_length, path.whole,
                        hunt->link_name);
    binary_hunt_try(hunt, PLACE_OTHER, "%s%.*s.debug/%s", root, path.folder_length, path.whole,
                    hunt->link_name ? hunt->link_name : path.name);
}

static void try_debug_files_under(struct binary_hunt *hunt, const char *root)
{
    if (!*root)
        return;
    try_beside_binary(hunt, root);
    try_debug_tree(hunt, root, SYSTEM_DEBUG_TREE);
}

static void try_mapped_path(struct binary_hunt *hunt)
{
    const char *path = hunt->request->path, *guest = hunt->request->root;
    if (guest && *guest)
        binary_hunt_try(hunt, PLACE_GIVEN, "%s%s", guest, path);
    // The host's files serve a guest only by build id.
    if (hunt->search->symfs)
        binary_hunt_try(hunt, guest || hunt->binary->code ? PLACE_OTHER : PLACE_GIVEN, "%s%s",
                        hunt->search->symfs, path);
    if (may_use_own_root(hunt->search))
        binary_hunt_try(hunt, guest || hunt->binary->code ? PLACE_OTHER : PLACE_MAPPED, "%s", path);
}

// A process that still runs leads to its container's files, and to its program even if deleted.
static void try_process(struct binary_hunt *hunt)
{
    const struct binary_request *request = hunt->request;
    if (hunt->binary->code || request->root || request->pid <= 0 || !may_use_own_root(hunt->search))
        return;
    const char *system = hunt->search->system_root;
    if (request->deleted)
        binary_hunt_try(hunt, PLACE_GUESSED, "%s/proc/%d/exe", system, request->pid);
    struct text root = {0};
    text_format(&root, "%s/proc/%d/root", system, request->pid);
    if (root.failed)
        hunt->failure = ENOMEM;
    if (!request->deleted || hunt->id.size)
        binary_hunt_try(hunt, PLACE_GUESSED, "%s%s", text_string(&root), request->path);
    if (hunt->binary->code)
        try_debug_files_under(hunt, text_string(&root));
    text_deinit(&root);
}

static void try_vdso(struct binary_hunt *hunt)
{
    static const char *const installed[] = {"vdso64.so", "vdso32.so", "vdsox32.so", "vdso.so"};
    const struct symbol_search *search = hunt->search;
    binary_hunt_try_own_vdso(hunt);
    for (size_t i = 0; search->os_release && i < COUNT_OF(installed); i++)
        binary_hunt_try(hunt, PLACE_OTHER, "%s/lib/modules/%s/vdso/%s",
                        search->symfs ? search->symfs : search->system_root, search->os_release,
                        installed[i]);
}

static void try_download(struct binary_hunt *hunt, enum download_kind kind)
{
    if (!hunt->search->debuginfod || !hunt->id.size || hunt->failure)
        return;
    char *path = NULL;
    int code = debuginfod_download(kind, &hunt->id, hunt->search, hunt->report, &path);
    if (!code)
        binary_hunt_try(hunt, PLACE_OTHER, "%s", path);
    else if (code == ENOMEM || code == ECANCELED)
        hunt->failure = code;
    free(path);
}

static void try_local_places(struct binary_hunt *hunt)
{
    for (struct debug_place at = {0}; debug_place_next(&at, hunt->search, hunt->request->root);) {
        switch (at.kind) {
        case DEBUG_PLACE_CACHE:
        case DEBUG_PLACE_SYMFS_CACHE:
            try_cache(hunt, at.root, at.tree);
            break;
        case DEBUG_PLACE_FOLDER:
            try_debug_tree(hunt, at.root, at.tree);
            try_flat_folder(hunt, at.root);
            break;
        case DEBUG_PLACE_GUEST_ROOT:
            try_debug_files_under(hunt, at.root);
            break;
        case DEBUG_PLACE_SYMFS:
            try_debug_files_under(hunt, at.root);
            try_flat_folder(hunt, at.root);
            break;
        case DEBUG_PLACE_OWN_ROOT:
            try_beside_binary(hunt, "");
            try_debug_tree(hunt, at.root, at.tree);
            break;
        }
    }
}

void binary_hunt_run(struct binary_hunt *hunt)
{
    if (is_vdso_path(hunt->request->path)) {
        try_vdso(hunt);
    } else if (hunt->request->path[0] == '/') {
        binary_hunt_check_listed_id(hunt);
        try_mapped_path(hunt);
        try_process(hunt);
    }
    try_local_places(hunt);
    if (!hunt->binary->code)
        try_download(hunt, DOWNLOAD_EXECUTABLE);
    // A binary that was found late may have a debug link into a place that has been passed.
    if (hunt->link_name)
        try_local_places(hunt);
    if (binary_hunt_needs_debug_file(hunt))
        try_download(hunt, DOWNLOAD_DEBUG_FILE);
}
