#include "stacks/restored.h"

#include "base/containers/hash.h"

static bool are_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool is_same_function(const struct source_frame *a, const struct source_frame *b)
{
    return are_equal(a->name, b->name) && are_equal(a->linkage_name, b->linkage_name) &&
           are_equal(a->declared_file, b->declared_file) && a->declared_line == b->declared_line;
}

static void forget_line(struct source_frame *source)
{
    source->file = NULL;
    source->line = 0;
}

static void keep_common(struct frames *frames, struct source_frames other)
{
    struct source_frame *common = frames->common_source.items;
    size_t kept = 0, most = min_u64(frames->common_source.count, other.count);
    for (; kept < most && (!kept || is_same_function(&common[kept], &other.items[kept])); kept++)
        if (common[kept].line != other.items[kept].line ||
            !are_equal(common[kept].file, other.items[kept].file))
            forget_line(&common[kept]);
    frames->common_source.count = kept;
}

// Leaves it in frames->common_source, and sets *fewest to the fewest frames that a call has.
static bool find_common_source(struct frames *frames, const struct hidden_caller *caller,
                               struct location location, size_t *fewest, struct error *err)
{
    for (size_t i = 0; i < max_u64(caller->site_count, 1); i++) {
        struct source_frames found = {0};
        location.address = caller->start + caller->sites[i];
        if (!frames_find_source(frames, &location, &found, err))
            return false;
        if (!caller->site_count)
            found.count = min_u64(found.count, 1);
        for (size_t j = 0; !i && j < found.count; j++)
            if (!vector_push(&frames->common_source, found.items[j]))
                return fail_no_memory(err);
        keep_common(frames, found);
        *fewest = i ? min_u64(*fewest, found.count) : found.count;
    }
    if (!caller->site_count && frames->common_source.count)
        forget_line(frames->common_source.items);
    return true;
}

static bool work_out(struct frames *frames, struct restored_frame *restored, struct error *err)
{
    const struct hidden_caller *caller = &restored->caller;
    struct location location = {caller->dso, caller->start,
                                symbol_table_find(&caller->dso->binary.table, caller->start),
                                false};
    size_t fewest = 0;
    frames->common_source.count = 0;
    if (settings_want_source(frames->settings) &&
        !find_common_source(frames, caller, location, &fewest, err))
        return false;
    struct source_frames common = {frames->common_source.items, frames->common_source.count};
    restored->lacks_inlined = frames->settings->inline_frames && fewest > common.count;
    restored->frame = frames_of_source(frames, &location, common, err);
    return restored->frame;
}

uint32_t restored_frame(struct frames *frames, const struct hidden_caller *caller,
                        bool *lacks_inlined, struct error *err)
{
    uint64_t hash = hash_integer(caller->start + pack_u32(caller->dso->index, caller->sites[0]));
    struct restored_frame *slot = &frames->restored[hash % KNOWN_RESTORED_FRAMES];
    if (!slot->frame || slot->caller.dso != caller->dso || slot->caller.start != caller->start ||
        memcmp(slot->caller.sites, caller->sites, sizeof caller->sites) != 0) {
        *slot = (struct restored_frame){.caller = *caller};
        if (!work_out(frames, slot, err))
            return 0;
    }
    *lacks_inlined = slot->lacks_inlined;
    return slot->frame;
}
