#include "stacks/traits.h"

#include "unwind/file_code.h"

struct location judge_locate(struct judge *judge, struct code_address code)
{
    struct location location;
    judge->failed |= !judge->frames && !mode_is_user(code.mode); // it has no kernel
    judge->failed = judge->failed || !code_address_locate(judge->machines, judge->actor, code,
                                                          &location, judge->err);
    return judge->failed ? (struct location){0} : location;
}

static struct traits work_out(struct judge *judge, struct code_address code)
{
    struct location location = judge_locate(judge, code);
    struct traits traits = {.landmark = (uint8_t)landmark_at(&location),
                            .is_named = location.symbol};
    if (location.dso)
        judge->failed = !unwinder_frame_shape(judge->unwinder, location.dso, location.address,
                                              &traits.shape, judge->err);
    return traits;
}

// False if the address has no loaded DSO.
static bool learn_map(struct judge *judge, struct code_address code, struct known_map *known)
{
    const struct range *map = code_address_map(judge->actor, code);
    const struct dso *dso = map ? map->owner : NULL;
    if (!dso || !dso->loaded)
        return false;
    uint32_t version = judge->actor.thread->space->version;
    bool is_shared = dso->kind == DSO_FILE && !dso_may_hold_generated_code(dso);
    *known = (struct known_map){map->start, map->end - map->start - 1,
                                is_shared ? map->offset - map->start : 0, version,
                                is_shared ? space_of_file(dso) : version};
    return true;
}

static inline struct code_key key_of(struct judge *judge, struct code_address code)
{
    struct known_map *map = &judge->caches->maps[code.address / KNOWN_MAP_GRAIN % KNOWN_MAPS];
    bool is_known = mode_is_user(code.mode) && code.address - map->start - 1 < map->size &&
                    map->version == judge->actor.thread->space->version;
    if (UNLIKELY(!is_known) && !learn_map(judge, code, map))
        return code_key_of(judge->actor, code);
    code.address += map->shift;
    return code_key_in(map->space, code);
}

static inline struct cached_traits *slot_of(struct judge *judge, struct code_address code)
{
    struct code_key key = key_of(judge, code);
    struct cached_traits *slot = &judge->caches->traits[code_key_hash(key) % TRAITS_CACHE_SIZE];
    if (slot->address != key.address || slot->tag != key.tag)
        *slot = (struct cached_traits){.address = key.address, .tag = key.tag};
    return slot;
}

struct traits judge_traits(struct judge *judge, struct code_address code)
{
    struct cached_traits *slot = slot_of(judge, code);
    if (!slot->has_traits)
        slot->traits = work_out(judge, code);
    slot->has_traits = true;
    return slot->traits;
}

// A user address with the file that holds it. Ask, and then pass on any error with `leave`.
struct inquiry {
    struct rule_finder *finder;
    struct location at;     // the address itself, even if it is a return address
    struct file_code *code; // NULL if that is not at hand
};

static struct inquiry enter(struct judge *judge, struct code_address code)
{
    struct inquiry inquiry = {
        .finder = unwinder_finder(judge->unwinder, judge->actor.thread->space, judge->err)};
    inquiry.finder->failed =
        judge->failed ||
        !address_space_locate(inquiry.finder->space, code.address, &inquiry.at, judge->err);
    inquiry.code = file_code_of(inquiry.finder, inquiry.at.dso);
    return inquiry;
}

static void leave(struct judge *judge, const struct inquiry *inquiry)
{
    judge->failed |= inquiry->finder->failed;
}

static enum footing without_code(const struct dso *dso, bool is_return)
{
    if (!dso || dso->kind == DSO_MEMORY)
        return is_return ? FOOTING_NO_CODE : FOOTING_UNKNOWN;
    if (is_return && dso_is_probe_page(dso))
        return FOOTING_RETURN_PROBE;
    return dso->code == CODE_JIT ? FOOTING_GENERATED : FOOTING_UNKNOWN;
}

static enum footing find_footing(struct judge *judge, struct code_address code)
{
    struct inquiry inquiry = enter(judge, code);
    enum footing footing = inquiry.code
                               ? footing_at(inquiry.code, inquiry.at.address, code.is_return)
                               : without_code(inquiry.at.dso, code.is_return);
    leave(judge, &inquiry);
    if (!inquiry.code || (footing != FOOTING_NO_CALL && footing != FOOTING_FUNCTION))
        return footing;
    struct location location = judge_locate(judge, code);
    enum landmark landmark = landmark_at(&location);
    if (location.symbol && landmark == LANDMARK_PLANTED)
        return strstr(location.symbol->name, "context") ? FOOTING_OUTERMOST : FOOTING_SIGNAL;
    // Go plants runtime.goexit + 1.
    return landmark == LANDMARK_START && footing == FOOTING_NO_CALL && inquiry.code->is_go
               ? FOOTING_OUTERMOST
               : footing;
}

enum footing judge_footing_anew(struct judge *judge, struct code_address code, struct place *place)
{
    struct cached_traits *slot = slot_of(judge, code);
    if (!slot->footing)
        slot->footing = (uint8_t)find_footing(judge, code);
    place_keep_footing(place, slot->footing);
    return slot->footing;
}

bool judge_may_start_stack(struct judge *judge, struct code_address code)
{
    struct cached_traits *slot = slot_of(judge, code);
    if (!slot->has_start) {
        struct inquiry inquiry = enter(judge, code);
        slot->may_start_stack =
            inquiry.code && may_start_stack(inquiry.code, inquiry.at.address, code.is_return);
        leave(judge, &inquiry);
    }
    slot->has_start = true;
    return slot->may_start_stack;
}

unsigned judge_instruction_size(struct judge *judge, struct code_address code)
{
    struct inquiry inquiry = enter(judge, code);
    struct x86_step step;
    leave(judge, &inquiry);
    return inquiry.code && inquiry.code->is_x86 &&
                   file_code_step(inquiry.code, &inquiry.at.address, &step)
               ? step.size
               : 0;
}

static struct location mapped_at(const struct judge *judge, uint64_t address)
{
    const struct range *map = range_map_find(&judge->actor.thread->space->maps, address);
    return map ? (struct location){.dso = map->owner, .address = map->offset + address - map->start}
               : (struct location){0};
}

enum runtime judge_runtime(struct judge *judge, struct code_address code)
{
    struct dso *dso = mapped_at(judge, code.address).dso;
    return dso && dso->kind == DSO_JIT ? judge->actor.thread->space->runtime : RUNTIME_OTHER;
}

bool judge_starts_prologue(struct judge *judge, struct code_address code)
{
    const uint32_t push_bp = 0x55, endbr64 = 0xfa1e0ff3, endbr32 = 0xfb1e0ff3;
    struct location at = mapped_at(judge, code.address);
    const struct elf_file *file = at.dso ? at.dso->binary.code : NULL;
    if (!file || (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_386))
        return false;
    struct cursor bytes = elf_file_bytes(file);
    cursor_take(&bytes, at.address);
    uint32_t word = cursor_u32(&bytes);
    return (word & 0xff) == push_bp || word == endbr64 || word == endbr32;
}

// `at` is the code that the address stands for.
static uint64_t function_start(struct judge *judge, struct code_address code, struct location at)
{
    const struct place *place = judge_place(judge, code);
    if (place)
        return at.address - place->symbol_offset;
    struct cached_traits *slot = slot_of(judge, code);
    if (!slot->into_function) {
        struct inquiry inquiry = enter(judge, code);
        struct file_code *file = file_code_of(inquiry.finder, at.dso);
        struct entry_bounds bounds =
            file ? file_code_function(file, at.address) : (struct entry_bounds){0};
        leave(judge, &inquiry);
        uint64_t distance = bounds.end ? at.address - bounds.start : 0;
        slot->into_function = distance < UINT32_MAX ? (uint32_t)distance + 1 : 1;
    }
    return at.address - (slot->into_function - 1);
}

// Of all that a hidden caller may depend on in the maps. The runs of one program mostly agree in
// it.
static uint64_t hash_files(struct judge *judge)
{
    const struct address_space *space = judge->actor.thread->space;
    struct judge_caches *caches = judge->caches;
    uint64_t state = space->history + judge->actor.machine->executable_count;
    if (caches->files_state != state) {
        caches->files_state = state;
        caches->files = 0;
        for (const struct range *map = range_map_next(&space->maps, 0); map;
             map = range_map_next(&space->maps, map->end)) {
            const struct dso *dso = map->owner;
            if (dso->kind == DSO_FILE && dso->is_executable)
                caches->files += hash_integer(hash_integer((uintptr_t)dso));
        }
    }
    return caches->files + (uintptr_t)address_space_program(space);
}

const struct hidden_caller *judge_hidden_caller(struct judge *judge, struct code_address callee,
                                                struct code_address returns_to)
{
    static const struct hidden_caller unnamed = {.leaves_gap = true};
    struct location inner = mapped_at(judge, callee.address),
                    outer = mapped_at(judge, returns_to.address);
    if (!inner.dso || !outer.dso || outer.dso->kind != DSO_FILE)
        return &unnamed;
    // A signal trampoline stands for itself. Any address of a function serves for all of them.
    inner.address -= callee.is_return && judge_footing(judge, callee) != FOOTING_SIGNAL;
    uint64_t function = function_start(judge, callee, inner);
    uint64_t hash = hash_integer(function + (uintptr_t)judge->actor.thread->space->program);
    struct cached_caller *slot =
        &judge->caches->callers[hash_integer(hash + outer.address) % CALLERS_CACHE_SIZE];
    if (slot->callee_dso == inner.dso && slot->return_dso == outer.dso &&
        slot->callee == function && slot->returns_to == outer.address &&
        (!slot->caller.depends_on_maps || slot->files == hash_files(judge)))
        return &slot->caller;
    struct inquiry inquiry = enter(judge, returns_to);
    *slot = (struct cached_caller){
        inner.dso,
        outer.dso,
        function,
        outer.address,
        0,
        hidden_caller_find(inquiry.finder, inner, outer, settings_want_source(judge->settings))};
    if (slot->caller.depends_on_maps)
        slot->files = hash_files(judge);
    leave(judge, &inquiry);
    return &slot->caller;
}
