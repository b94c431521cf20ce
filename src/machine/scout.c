#include "machine/scout.h"

enum {
    MOST_WATCHED = 32,
    MOST_ADDRESSES_TRIED = 20000, // bounds the cost of a file that is mapped and never hit
};

// Mappings of files that are not loaded yet.
struct watch {
    struct {
        int32_t pid;
        struct range range;
    } mappings[MOST_WATCHED];
    size_t count;
};

// Each mapping gets its DSO here, so that files are numbered as without a scout.
static bool watch_mapping(struct watch *watch, struct machines *machines,
                          const struct mapping *mapping, struct error *err)
{
    struct range range;
    if (!mapped_dsos_range(&machines->host->mapped, mapping, &range, err))
        return false;
    const struct dso *dso = range.owner;
    if (mapping->executable && mapping->path[0] == '/' && watch->count < MOST_WATCHED &&
        dso->kind == DSO_FILE && !dso->loaded && !dso->load) {
        watch->mappings[watch->count].pid = mapping->pid;
        watch->mappings[watch->count++].range = range;
    }
    return true;
}

static void try_address(struct watch *watch, struct dso_set *dsos, int32_t pid, uint64_t address)
{
    for (size_t i = 0; i < watch->count; i++) {
        const struct range *range = &watch->mappings[i].range;
        if (watch->mappings[i].pid == pid && address >= range->start && address < range->end) {
            dso_prefetch(dsos, range->owner);
            watch->mappings[i] = watch->mappings[--watch->count];
            return;
        }
    }
}

bool scout_records(struct machines *machines, const struct record *records, size_t count,
                   struct error *err)
{
    struct watch watch = {.count = 0};
    size_t tried = 0;
    for (size_t i = 0; i < count && tried < MOST_ADDRESSES_TRIED; i++) {
        const struct record *record = &records[i];
        if (record->type == RECORD_BUILD_ID) // it bears on which DSO a later mapping gets
            break;
        if (is_user_mapping_of_host(record) &&
            !watch_mapping(&watch, machines, record->mapping, err))
            return false;
        if (record->type != RECORD_SAMPLE || !watch.count)
            continue;
        try_address(&watch, machines->dsos, record->pid, record->sample.ip);
        for (size_t at = 0; at < record->sample.chain.count; at++)
            try_address(&watch, machines->dsos, record->pid, words_at(record->sample.chain, at));
        tried += 1 + record->sample.chain.count;
    }
    return true;
}
