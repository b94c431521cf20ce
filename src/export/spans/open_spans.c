#include "export/spans/open_spans.h"

#include "base/containers/hash.h"
#include "unwind/frame.h"

enum {
    MOST_OPEN_SPANS = 4096,  // of a thread; starts that never end must not pile up
    MOST_RETURN_PROBES = 64, // that the kernel nests; deeper calls have an entry and no return
    LONGEST_LANDING_PAD = 8, // before a function's first instruction of its own
};

static uint64_t stack_pointer_of(const struct record *record, const struct span_role *role,
                                 enum architecture architecture)
{
    int64_t pointer;
    if (trace_field_number(&role->stack_pointer, payload_of(record), &pointer))
        return (uint64_t)pointer;
    const struct sample_extras *extras = record->sample.extras;
    const struct cpu *cpu = extras && extras->user_registers.abi
                                ? cpu_for_task(architecture, extras->user_registers.abi)
                                : NULL;
    struct cpu_frame frame;
    return cpu && frame_init(&frame, cpu, record) ? frame_sp(&frame) : 0;
}

static uint64_t hash_from(struct words chain, size_t first)
{
    if (first >= chain.count)
        return 0;
    return hash_bytes(chain.bytes + first * sizeof(uint64_t),
                      (chain.count - first) * sizeof(uint64_t), 0);
}

struct stack_place stack_place_of(const struct resolved_sample *sample,
                                  const struct span_role *role, enum architecture architecture)
{
    const struct record *record = sample->record;
    struct stack_place place = {.pointer = stack_pointer_of(record, role, architecture)};
    bool call_pushes = architecture == ARCHITECTURE_X86_64 || architecture == ARCHITECTURE_I386;
    if (place.pointer) {
        place.pointer -=
            !role->is_end && !call_pushes && sample->own.symbol_offset <= LONGEST_LANDING_PAD;
        place.pointer += role->is_end && role->is_plain_probe;
    } else if (words_at(record->sample.chain, 0) == PERF_CONTEXT_USER) {
        place.chain_hash = role->is_end ? hash_from(record->sample.chain, 1) : 0;
        place.tail_hash = hash_from(record->sample.chain, 2);
    }
    return place;
}

void open_spans_drop(struct open_spans *open, size_t index, enum span_miss why)
{
    while (open->list.count > index)
        open->list.items[--open->list.count].pair->misses[why]++;
}

// A function that another has called by a jump has the same stack pointer.
static bool is_left_behind(const struct open_span *outer, const struct open_span *call)
{
    uint64_t pointer = outer->place.pointer;
    return !outer->is_user_function ||
           (pointer && pointer < call->place.pointer + (outer->pair == call->pair));
}

bool open_spans_push(struct open_spans *open, const struct open_span *span)
{
    struct open_span *items = open->list.items;
    while (span->is_user_function && open->list.count &&
           is_left_behind(&items[open->list.count - 1], span))
        open_spans_drop(open, open->list.count - 1, MISS_END);
    if (UNLIKELY(open->list.count == MOST_OPEN_SPANS)) {
        open->list.count /= 2;
        for (size_t i = 0; i < open->list.count; i++)
            items[i].pair->misses[MISS_END]++;
        memcpy(items, items + open->list.count, open->list.count * sizeof *items);
    }
    size_t outer = span->place.pointer ? NO_START : open_spans_find(open, span->pair, span->key);
    if (outer != NO_START)
        items[outer].may_be_over = true;
    open->starts_in_a_row += span->is_user_function;
    return vector_push(&open->list, *span);
}

size_t open_spans_find(const struct open_spans *open, const struct span_pair *pair, int64_t key)
{
    for (size_t i = open->list.count; i--;) {
        const struct open_span *span = &open->list.items[i];
        if (span->pair == pair && (pair->kind != SPAN_LOCK || span->key == key))
            return i;
        if (span->is_user_function && pair->kind != SPAN_FUNCTION)
            break;
    }
    return NO_START;
}

size_t open_spans_find_syscall(const struct open_spans *open)
{
    for (size_t i = open->list.count; i-- && !open->list.items[i].is_user_function;)
        if (open->list.items[i].pair->kind == SPAN_SYSCALL)
            return i;
    return NO_START;
}

// The outermost of the calls that the stack no longer holds.
static size_t find_by_pointer(const struct open_spans *open, size_t innermost, uint64_t pointer)
{
    const struct open_span *items = open->list.items;
    if (items[innermost].place.pointer > pointer)
        return NO_START;
    size_t found = innermost;
    for (size_t i = innermost; i-- && items[i].place.pointer < pointer;)
        if (items[i].pair == items[found].pair &&
            items[i].place.pointer > items[found].place.pointer)
            found = i;
    return found;
}

// The innermost call that had the return's callers. A return that fits one call in one way only
// teaches the pair which way is right, since in recursion the other would fit a neighbour.
static size_t find_by_chain(const struct open_spans *open, size_t innermost,
                            struct stack_place place)
{
    const struct open_span *items = open->list.items;
    struct span_pair *pair = items[innermost].pair;
    size_t found = NO_START, fits = 0;
    for (size_t i = innermost + 1; i-- && fits < (pair->entry_chain ? 1U : 2U);) {
        uint64_t hash = items[i].place.tail_hash;
        if (items[i].pair == pair && hash &&
            ((hash == place.chain_hash && pair->entry_chain != ENTRY_CHAIN_LACKS_RETURN) ||
             (hash == place.tail_hash && pair->entry_chain != ENTRY_CHAIN_HAS_RETURN)) &&
            !fits++)
            found = i;
    }
    if (fits == 1)
        pair->entry_chain = items[found].place.tail_hash == place.chain_hash
                                ? ENTRY_CHAIN_HAS_RETURN
                                : ENTRY_CHAIN_LACKS_RETURN;
    // Without frame pointers, all calls may have one chain.
    bool tells = found != NO_START &&
                 (!found || items[found - 1].place.tail_hash != items[found].place.tail_hash);
    return tells ? found : NO_START;
}

size_t open_spans_find_call(struct open_spans *open, struct span_pair *pair,
                            struct stack_place place, uint32_t symbol_id)
{
    uint32_t starts_in_a_row = open->starts_in_a_row;
    open->starts_in_a_row = 0;
    size_t innermost = open_spans_find(open, pair, 0);
    if (innermost == NO_START)
        return NO_START;
    const struct open_span *call = &open->list.items[innermost];
    if (place.pointer && call->place.pointer)
        return find_by_pointer(open, innermost, place.pointer);
    size_t found = place.chain_hash ? find_by_chain(open, innermost, place) : NO_START;
    if (found != NO_START)
        return found;
    bool recurses =
        (symbol_id && symbol_id == call->symbol_id) || starts_in_a_row > MOST_RETURN_PROBES;
    if (innermost < MOST_RETURN_PROBES || !recurses)
        return innermost;
    open_spans_drop(open, 0, MISS_END);
    return NO_START;
}
