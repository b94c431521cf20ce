#include "symbols/binary_cache.h"

#include "base/containers/hash.h"
#include "base/containers/hash_table.h"

// It has no padding, so it is hashed and compared as bytes.
struct file_key {
    uint64_t device, inode, size, times[4], build_id;
};

struct binary_key {
    struct file_key code, debug;
    uint64_t layout; // of a debug file alone, which the recording completes
    uint64_t reader;
};

struct entry {
    struct binary_key key;
    pthread_mutex_t lock; // held while the binary is read, so that others wait for it
    bool loaded;
    struct binary binary;
    bool second_came_first; // so `binary` has the second user's files
    struct binary other;    // the other user's files, with that table, once it has asked
};

struct binary_cache {
    pthread_mutex_t lock; // guards the next two
    struct hash_table entries;
    struct arena arena;
    struct file_watch watch;
};

struct binary_cache *binary_cache_create(struct error *err)
{
    struct binary_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return null_for_no_memory(err);
    pthread_mutex_init(&cache->lock, NULL);
    file_watch_init(&cache->watch);
    return cache;
}

void binary_cache_destroy(struct binary_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->entries.capacity; i++) {
        struct entry *entry = cache->entries.slots[i].pointer;
        if (!entry)
            continue;
        entry->other.table = (struct symbol_table){0};
        binary_deinit(&entry->other);
        binary_deinit(&entry->binary);
        pthread_mutex_destroy(&entry->lock);
    }
    file_watch_deinit(&cache->watch);
    hash_table_deinit(&cache->entries);
    arena_deinit(&cache->arena);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

struct file_watch *binary_cache_watch(struct binary_cache *cache)
{
    return &cache->watch;
}

// Each container's overlay shows an image's file on a device of its own, so a build id stands in
// for the device. The inode and its times still tell a stripped copy from a whole one.
static struct file_key key_of(const struct elf_file *file)
{
    if (!file)
        return (struct file_key){0};
    const struct stat *s = &file->status;
    return (struct file_key){
        .device = file->build_id.size ? 0 : s->st_dev,
        .inode = s->st_ino,
        .size = s->st_size,
        .times = {s->st_mtim.tv_sec, s->st_mtim.tv_nsec, s->st_ctim.tv_sec, s->st_ctim.tv_nsec},
        .build_id = hash_bytes(file->build_id.bytes, file->build_id.size, 0),
    };
}

static struct entry *find_or_add(struct binary_cache *cache, const struct binary_key *key)
{
    struct hash_search search = {.key = hash_bytes(key, sizeof *key, 0)};
    for (struct hash_slot *slot; (slot = hash_table_next(&cache->entries, &search));)
        if (memcmp(&((struct entry *)slot->pointer)->key, key, sizeof *key) == 0)
            return slot->pointer;
    struct entry *entry = arena_allocate(&cache->arena, sizeof *entry);
    if (!entry || !hash_table_add_pointer(&cache->entries, search.key, entry))
        return NULL;
    entry->key = *key;
    pthread_mutex_init(&entry->lock, NULL);
    return entry;
}

static void watch_file(struct binary_cache *cache, const struct elf_file *file)
{
    if (!file || file->image)
        return;
    struct cursor bytes = elf_file_bytes(file);
    bool is_whole = cursor_left(&bytes) == (uint64_t)file->status.st_size;
    file_watch_add(&cache->watch, file->path, &file->status, is_whole ? bytes.at : NULL);
}

static bool load(struct binary *binary, binary_reader *read)
{
    if (read(binary))
        return true;
    struct binary files = {.code = binary->code, .debug = binary->debug};
    binary->code = binary->debug = NULL;
    binary_deinit(binary);
    *binary = files;
    return false;
}

static bool has_files(const struct binary *binary)
{
    return binary->code || binary->debug;
}

static void take_files(struct binary *binary, struct binary *found)
{
    *binary = (struct binary){.code = found->code, .debug = found->debug};
    found->code = found->debug = NULL;
}

// The first time, `read` fills the entry in, from `found`'s files, which the cache takes over.
static struct entry *share(struct binary_cache *cache, bool is_second_user, struct binary *found,
                           binary_reader *read)
{
    struct binary_key key = {key_of(found->code), key_of(found->debug), 0, (uintptr_t)read};
    if (!found->code)
        vector_each (segment, &found->debug->segments)
            key.layout = hash_bytes(&segment->offset, sizeof segment->offset, key.layout + 1);
    pthread_mutex_lock(&cache->lock);
    struct entry *entry = find_or_add(cache, &key);
    pthread_mutex_unlock(&cache->lock);
    if (!entry)
        return NULL;
    pthread_mutex_lock(&entry->lock);
    if (!has_files(&entry->binary)) { // they stay after a try that failed
        take_files(&entry->binary, found);
        watch_file(cache, entry->binary.code);
        watch_file(cache, entry->binary.debug);
        entry->second_came_first = is_second_user;
    }
    bool loaded = entry->loaded = entry->loaded || load(&entry->binary, read);
    if (loaded && is_second_user != entry->second_came_first && !has_files(&entry->other)) {
        take_files(&entry->other, found);
        entry->other.table = entry->binary.table;
    }
    pthread_mutex_unlock(&entry->lock);
    return loaded ? entry : NULL;
}

bool binary_read_table(struct binary *binary, struct binary_cache *cache, bool is_second_user,
                       binary_reader *read)
{
    if (!cache || !has_files(binary))
        return read(binary);
    if ((binary->code && !(binary->code_path = strdup(binary->code->path))) ||
        (binary->debug && !(binary->debug_path = strdup(binary->debug->path))))
        return false;
    struct entry *entry = share(cache, is_second_user, binary, read);
    if (!entry)
        return false;
    struct binary *lender =
        is_second_user == entry->second_came_first ? &entry->binary : &entry->other;
    elf_file_close(binary->code);
    elf_file_close(binary->debug);
    binary->lender = lender;
    binary->table = entry->binary.table;
    binary->code = lender->code;
    binary->debug = lender->debug;
    binary->mini_debug = entry->binary.mini_debug;
    binary->mini_debug_failure = entry->binary.mini_debug_failure;
    binary->has_go_table = entry->binary.has_go_table;
    return true;
}
