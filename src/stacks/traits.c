#include "stacks/traits.h"

struct location judge_locate(struct judge *judge, struct code_address code)
{
    struct location location;
    judge->failed = judge->failed || !code_address_locate(judge->frames->machines, judge->actor,
                                                          code, &location, judge->err);
    return judge->failed ? (struct location){0} : location;
}

static struct traits work_out(struct judge *judge, struct code_address code)
{
    struct location location = judge_locate(judge, code);
    struct traits traits = {.landmark = (uint8_t)landmark_at(&location),
                            .is_named = location.symbol};
    if (location.dso)
        judge->failed = !unwinder_frame_shape(judge->frames->unwinder, location.dso,
                                              location.address, &traits.shape, judge->err);
    return traits;
}

struct traits judge_traits(struct judge *judge, struct code_address code)
{
    struct file_place in_file = frames_file_place(judge->frames, judge->actor, code);
    bool is_shared =
        in_file.dso && in_file.dso->loaded && !dso_may_hold_generated_code(in_file.dso);
    uint64_t address = is_shared ? in_file.offset : code.address;
    uint32_t tag =
        is_shared ? in_file.slot.tag : frames_cache_slot(judge->frames, judge->actor, code).tag;
    struct cached_traits *slot = &judge->cache[hash_integer(address) % TRAITS_CACHE_SIZE];
    if (!slot->is_filled || slot->address != address || slot->tag != tag)
        *slot = (struct cached_traits){address, tag, true, work_out(judge, code)};
    return slot->traits;
}

bool judge_is_entry_stub(struct judge *judge, struct code_address code)
{
    const struct place *place =
        place_slot_find(frames_cache_slot(judge->frames, judge->actor, code), code.address);
    return place ? place->is_entry_stub : judge_traits(judge, code).landmark == LANDMARK_ENTRY_STUB;
}
