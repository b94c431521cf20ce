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
    uint32_t tag = frames_cache_slot(judge->frames, judge->actor, code).tag;
    struct cached_traits *slot = &judge->cache[hash_integer(code.address) % TRAITS_CACHE_SIZE];
    if (!slot->is_filled || slot->address != code.address || slot->tag != tag)
        *slot = (struct cached_traits){code.address, tag, true, work_out(judge, code)};
    return slot->traits;
}
