#include "machine/mapped_dsos.h"

#include "base/containers/hash.h"
#include "base/file.h"

#include <inttypes.h>
#include <stdio.h>

#define DELETED_SUFFIX " (deleted)"
#define VDSO "[vdso]"
#define VDSO_32_BIT "[vdso32]"

static bool is_anonymous(const struct mapping *mapping)
{
    static const char *const prefixes[] = {"//anon", "[heap]",    "[stack",         "[anon:",
                                           "/SYSV",  "/dev/zero", "/anon_hugepage", "[anon_shmem:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (*mapping->path && mapping->path[1] == prefixes[i][1] &&
            has_prefix(mapping->path, prefixes[i]))
            return true;
    // Some JITs map their code twice through a memfd; one with a build id is a real program.
    return !mapping->build_id.size && (mapping->huge_pages || has_prefix(mapping->path, "/memfd:"));
}

struct dso *mapped_dsos_jit(struct mapped_dsos *dsos, int32_t pid, struct error *err)
{
    struct dso *dso = hash_table_pointer(&dsos->jits_by_pid, (uint32_t)pid);
    if (dso)
        return dso;
    char short_name[32], long_name[32];
    snprintf(short_name, sizeof short_name, "[JIT] tid %" PRId32, pid);
    snprintf(long_name, sizeof long_name, "/tmp/perf-%" PRId32 ".map", pid);
    dso = dso_set_add(dsos->set, DSO_JIT, dsos->machine_pid, short_name, long_name, err);
    if (!dso)
        return NULL;
    dso->request = (struct binary_request){
        .path = dso->long_name, .root = request_root(dsos->machine_pid, dsos->root), .pid = pid};
    if (hash_table_add_pointer(&dsos->jits_by_pid, (uint32_t)pid, dso))
        return dso;
    return null_for_no_memory(err);
}

// All that tells files apart but the generation. Each container shows its image's files on a device
// of its own, so that counts only where no build id is listed.
struct identity {
    enum dso_kind kind;
    const struct binary_request *request;
    bool any_device;
};

static uint64_t hash_identity(struct identity file)
{
    const struct binary_request *request = file.request;
    uint64_t numbers[] = {request->inode,
                          file.any_device ? 0 : pack_u32(request->major, request->minor)};
    uint64_t seed = hash_bytes(numbers, sizeof numbers, 0);
    return hash_string(request->path, hash_bytes(request->build_id.bytes, BUILD_ID_MAX_SIZE, seed));
}

static struct dso *find(const struct hash_table *table, uint64_t key, struct identity file)
{
    struct hash_search search = {.key = key};
    for (struct hash_slot *slot; (slot = hash_table_next(table, &search));) {
        struct dso *dso = slot->pointer;
        const struct binary_request *a = &dso->request, *b = file.request;
        // Records that perf makes up from /proc have no generation.
        if (dso->kind == file.kind && strcmp(a->path, b->path) == 0 && a->inode == b->inode &&
            (file.any_device || (a->major == b->major && a->minor == b->minor)) &&
            (a->generation == b->generation || !a->generation || !b->generation) &&
            memcmp(a->build_id.bytes, b->build_id.bytes, BUILD_ID_MAX_SIZE) == 0)
            return dso;
    }
    return NULL;
}

// A build can use one path and inode thousands of times, so all but the first of these files have
// their generation added to their key.
static struct dso *find_or_add(struct mapped_dsos *dsos, enum dso_kind kind, const char *name,
                               struct binary_request request, struct error *err)
{
    bool is_listed = dso_set_listed_build_id(dsos->set, dsos->machine_pid, request.path).size;
    struct identity file = {kind, &request, .any_device = is_listed};
    uint64_t key = hash_identity(file);
    struct dso *dso = find(&dsos->by_identity, key, file);
    if (!dso && hash_table_find(&dsos->by_identity, key)) {
        key += request.generation;
        dso = find(&dsos->by_identity, key, file);
    }
    if (dso)
        return dso;

    dso = dso_set_add(dsos->set, kind, dsos->machine_pid, path_base_name(name), name, err);
    if (!dso)
        return NULL;
    dso->request = request;
    if (request.path == name)
        dso->request.path = dso->long_name;
    dso->file_number = (uint32_t)dsos->files.count;
    if (vector_push(&dsos->files, dso) && hash_table_add_pointer(&dsos->by_identity, key, dso))
        return dso;
    return null_for_no_memory(err);
}

static struct dso *file_dso(struct mapped_dsos *dsos, const struct mapping *mapping,
                            struct error *err)
{
    size_t length = strlen(mapping->path), suffix = strlen(DELETED_SUFFIX);
    bool deleted = length > suffix && strcmp(mapping->path + length - suffix, DELETED_SUFFIX) == 0;
    text_clear(&dsos->path);
    text_append(&dsos->path, mapping->path, deleted ? length - suffix : length);
    if (dsos->path.failed)
        return null_for_no_memory(err);
    struct binary_request request = {
        .path = text_string(&dsos->path),
        .root = request_root(dsos->machine_pid, dsos->root),
        .build_id = mapping->build_id,
        .major = mapping->file.major,
        .minor = mapping->file.minor,
        .inode = mapping->file.inode,
        .generation = mapping->file.generation,
        .deleted = deleted,
        .pid = mapping->pid,
    };
    struct dso *dso = find_or_add(dsos, DSO_FILE, request.path, request, err);
    if (dso && mapping->is_generated)
        dso_mark_generated(dso);
    if (dso && mapping->executable && !dso->request.code_size) {
        dso->request.code_offset = mapping->offset;
        dso->request.code_size = mapping->size;
    }
    return dso;
}

// Every task calls its vdso "[vdso]", but a 32-bit task's, which lies low, is another binary. perf
// lists that one as "[vdso32]" where it can read both, and else lists its own as "[vdso]".
static struct dso *vdso_dso(struct mapped_dsos *dsos, const struct mapping *mapping,
                            struct error *err)
{
    struct binary_request request = {
        .path = VDSO, .root = request_root(dsos->machine_pid, dsos->root), .pid = mapping->pid};
    const char *name = VDSO;
    if (mapping->start <= UINT32_MAX) {
        request.path = VDSO_32_BIT;
        if (dso_set_listed_build_id(dsos->set, dsos->machine_pid, VDSO_32_BIT).size)
            name = VDSO_32_BIT;
        else
            request.build_id = dso_set_listed_build_id(dsos->set, dsos->machine_pid, VDSO);
    }
    return find_or_add(dsos, DSO_FILE, name, request, err);
}

bool mapped_dsos_range(struct mapped_dsos *dsos, const struct mapping *mapping, struct range *range,
                       struct error *err)
{
    *range = (struct range){.start = mapping->start,
                            .end = add_saturating(mapping->start, mapping->size)};
    if (is_anonymous(mapping)) {
        struct binary_request request = {.path = mapping->path};
        range->offset = mapping->start; // its symbols have absolute addresses
        range->owner = mapping->executable
                           ? mapped_dsos_jit(dsos, mapping->pid, err)
                           : find_or_add(dsos, DSO_MEMORY, mapping->path, request, err);
    } else if (strcmp(mapping->path, VDSO) == 0) {
        range->owner = vdso_dso(dsos, mapping, err);
    } else {
        range->offset = mapping->offset;
        range->owner = file_dso(dsos, mapping, err);
    }
    return range->owner;
}

void mapped_dsos_deinit(struct mapped_dsos *dsos)
{
    hash_table_deinit(&dsos->by_identity);
    hash_table_deinit(&dsos->jits_by_pid);
    vector_free(&dsos->files);
    text_deinit(&dsos->path);
}
