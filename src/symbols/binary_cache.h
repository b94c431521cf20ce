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

// The loaded binary with the same files as `found`. The first time, `read` fills that in, from
// `found`'s files, which the cache then takes over. NULL when memory runs out.
struct binary *binary_cache_share(struct binary_cache *cache, struct binary *found,
                                  binary_reader *read);
