// The binaries that have been loaded, by the files that were opened for them, so that each is read
// once however many DSOs lead to it. It holds no descriptor, and may serve one export after
// another. Tasks may share it, but two exports at a time may not: debug information is read lazily.
#pragma once

#include "base/file_watch.h"
#include "symbols/binary.h"

struct binary_cache *binary_cache_create(struct error *err);
// Takes NULL too. Every binary that borrows from it must be gone.
void binary_cache_destroy(struct binary_cache *cache);

// It knows the cache's own files. Others that give names are to be added.
struct file_watch *binary_cache_watch(struct binary_cache *cache);

// Makes the table of a binary from its files alone. False when memory runs out.
typedef bool binary_reader(struct binary *binary);

// For a binary that has its files and no more: borrows from `cache`, which may be NULL, what `read`
// makes of them. A task may then read only the fixed fields of the files, as others use them.
// libelf and libdw serve one thread at a time, so a second user gets the same table, but its own
// files and what is read from them.
bool binary_read_table(struct binary *binary, struct binary_cache *cache, bool is_second_user,
                       binary_reader *read);
