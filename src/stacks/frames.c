#include "stacks/frames.h"

#include "base/containers/memory.h"
#include "stacks/landmarks.h"

bool frames_init(struct frames *frames, struct error *err)
{
    frames->cache = allocate_cache(PLACE_CACHE_SETS * sizeof *frames->cache, &frames->cache_memory);
    frames->functions = allocate_array(KNOWN_FUNCTIONS, sizeof *frames->functions);
    frames->restored = calloc(KNOWN_RESTORED_FRAMES, sizeof *frames->restored);
    return (frames->cache && frames->functions && frames->restored &&
            vector_push(&frames->all, (struct frame){0})) ||
           fail_no_memory(err);
}

void frames_deinit(struct frames *frames)
{
    hash_table_deinit(&frames->by_content);
    string_pool_deinit(&frames->files);
    vector_free(&frames->all);
    vector_free(&frames->common_source);
    frames_drop_cache(frames);
}

void frames_drop_cache(struct frames *frames)
{
    free(frames->cache_memory);
    free(frames->functions);
    free(frames->restored);
    frames->cache_memory = frames->cache = NULL;
    frames->functions = NULL;
    frames->restored = NULL;
}

static uint32_t intern(struct frames *frames, struct frame frame, struct error *err)
{
    struct hash_search search = {.key = frame_hash(&frame)};
    for (struct hash_slot *slot; (slot = hash_table_next(&frames->by_content, &search));)
        if (frame_equals(&frames->all.items[slot->number], &frame))
            return (uint32_t)slot->number;
    uint32_t id = (uint32_t)frames->all.count;
    if (vector_push(&frames->all, frame) &&
        hash_table_add_number(&frames->by_content, search.key, id))
        return id;
    return fail_no_memory(err);
}

uint32_t frames_mark(struct frames *frames, enum symbol_kind kind, struct error *err)
{
    uint32_t symbol_id = symbol_catalog_mark(frames->symbols, kind, err);
    return symbol_id ? intern(frames, (struct frame){.symbol_id = symbol_id}, err) : 0;
}

static bool name_location(struct frames *frames, const struct location *location,
                          struct place *place, struct error *err)
{
    struct dso *dso = location->dso;
    place->symbol_id = place->dso_id = 0;
    place->symbol_offset = 0;
    if (!dso)
        return true;
    uint64_t start = 0, end = 0;
    if (location->symbol) {
        start = location->symbol->start;
        place->symbol_id = symbol_catalog_named(frames->symbols, dso, location->symbol, err);
    } else {
        if (dso->kind == DSO_FILE &&
            !unwinder_function_bounds(frames->unwinder, dso, location->address, &start, &end, err))
            return false;
        if (!end)
            start = end = location->address;
        place->symbol_id = symbol_catalog_unnamed(frames->symbols, dso, start, end, err);
    }
    place->dso_id =
        id_at(&frames->symbols->catalog->dso_ids, dso->index) & ((1 << DSO_ID_BITS) - 1);
    place->symbol_offset = (location->address - start) & INT64_MAX;
    place->is_uncertain = location->is_uncertain;
    return place->symbol_id;
}

bool frames_name_address(struct frames *frames, struct actor actor, enum cpu_mode mode,
                         uint64_t address, struct place *place, struct error *err)
{
    struct location location;
    return machines_locate(frames->machines, actor, mode, address, &location, err) &&
           name_location(frames, &location, place, err);
}

static bool find_jit_source(struct frames *frames, const struct location *location,
                            struct source_frames *found, struct error *err)
{
    struct jit_line line;
    if (!jit_code_line(location->dso->jit, location->symbol, location->address, &line, err))
        return false;
    frames->jit_source = (struct source_frame){.file = line.file, .line = line.line};
    *found = (struct source_frames){&frames->jit_source, line.file != NULL};
    return true;
}

bool frames_find_source(struct frames *frames, const struct location *location,
                        struct source_frames *found, struct error *err)
{
    struct dso *dso = location->dso;
    if (dso->jit && location->symbol)
        return find_jit_source(frames, location, found, err);
    if (!dso->binary.code && !dso->binary.debug)
        return true;
    return source_map_find(&dso->binary, frames->machines->search, dso->long_name,
                           frames->diagnostics, location->address, found, err);
}

// Without --lines, all of a function's addresses must give one frame: that of its definition.
static bool set_line(struct frames *frames, struct frame *frame, const struct source_frame *source,
                     struct error *err)
{
    const char *file = frames->settings->lines ? source->file : source->declared_file;
    frame->line = frames->settings->lines ? source->line : source->declared_line;
    frame->file = file ? string_pool_intern(&frames->files, file) : NULL;
    return !file || frame->file || fail_no_memory(err);
}

// Adds the physical function's frame and those inlined into it, and gives the innermost.
static uint32_t add_source_frames(struct frames *frames, struct dso *dso, struct frame frame,
                                  struct source_frames found, struct error *err)
{
    if (found.count && !set_line(frames, &frame, &found.items[0], err))
        return 0;
    uint32_t id = intern(frames, frame, err);
    for (size_t i = 1; id && frames->settings->inline_frames && i < found.count; i++) {
        frame.inlined_into = id;
        frame.symbol_id = symbol_catalog_inlined(frames->symbols, dso, &found.items[i], err);
        if (!frame.symbol_id || !set_line(frames, &frame, &found.items[i], err))
            return 0;
        id = intern(frames, frame, err);
    }
    return id;
}

static const struct place *keep(struct place_slot slot, uint64_t address, struct place place)
{
    place.address = address;
    place.cache_tag = slot.tag;
    slot.set->ways[1] = slot.set->ways[0];
    slot.set->ways[0] = place;
    return &slot.set->ways[0];
}

uint32_t frames_of_source(struct frames *frames, const struct location *location,
                          struct source_frames source, struct error *err)
{
    struct place place;
    if (!name_location(frames, location, &place, err))
        return 0;
    return add_source_frames(frames, location->dso, (struct frame){.symbol_id = place.symbol_id},
                             source, err);
}

// Its frame is 0 on failure.
static struct place describe(struct frames *frames, struct code_address code,
                             const struct location *location, struct error *err)
{
    struct place place = {0};
    if (!name_location(frames, location, &place, err))
        return place;
    place.is_entry_stub = mode_is_kernel(code.mode) && landmark_at(location) == LANDMARK_ENTRY_STUB;
    struct frame frame = {.ip = location->dso ? 0 : code.address,
                          .symbol_id = place.symbol_id,
                          .in_kernel = mode_is_kernel(code.mode)};
    struct source_frames found = {0};
    if (!location->dso || !settings_want_source(frames->settings) ||
        frames_find_source(frames, location, &found, err))
        place.frame = add_source_frames(frames, location->dso, frame, found, err);
    return place;
}

// Its frame is 0 on failure.
static struct place look_up(struct frames *frames, struct actor actor, struct code_address code,
                            struct error *err)
{
    struct location location;
    if (!code_address_locate(frames->machines, actor, code, &location, err))
        return (struct place){0};
    if (!location.symbol || settings_want_source(frames->settings))
        return describe(frames, code, &location, err);

    // Most new addresses lie in a function that has been met, and differ only in their offset.
    uintptr_t symbol = (uintptr_t)location.symbol;
    uint32_t tag = 2 * location.dso->index + mode_is_kernel(code.mode);
    struct place *function = &frames->functions[hash_integer(symbol) % KNOWN_FUNCTIONS];
    if (!function->frame || function->address != symbol || function->cache_tag != tag) {
        *function = describe(frames, code, &location, err);
        function->address = symbol;
        function->cache_tag = tag;
    }
    struct place place = *function;
    place.symbol_offset = (location.address - location.symbol->start) & INT64_MAX;
    place.is_uncertain = location.is_uncertain;
    return place;
}

// The same for every process that maps the file. All zeros if the address is in no file.
struct file_place {
    struct place_slot slot;
    uint64_t offset;
    const struct dso *dso;
};

static struct file_place place_in_file(const struct frames *frames, struct actor actor,
                                       struct code_address code)
{
    const struct range *map = code_address_map(actor, code);
    const struct dso *dso = map ? map->owner : NULL;
    if (!dso || dso->kind != DSO_FILE)
        return (struct file_place){0};
    code.address = map->offset + (code.address - map->start);
    return (struct file_place){place_slot_of(frames, code_key_in(space_of_file(dso), code)),
                               code.address, dso};
}

const struct place *frames_resolve_anew(struct frames *frames, struct actor actor,
                                        struct code_address code, struct place_slot slot,
                                        struct error *err)
{
    struct file_place in_file = place_in_file(frames, actor, code);
    const struct place *known = in_file.dso ? place_slot_find(in_file.slot, in_file.offset) : NULL;
    if (known)
        return keep(slot, code.address, *known);
    struct place place = look_up(frames, actor, code, err);
    if (!place.frame)
        return NULL;
    if (in_file.dso && dso_may_hold_generated_code(in_file.dso))
        slot = frames_cache_slot(frames, actor, code); // the look-up may have changed the version
    else if (in_file.dso)
        keep(in_file.slot, in_file.offset, place);
    return keep(slot, code.address, place);
}
