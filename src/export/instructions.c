#include "export/instructions.h"

#include "base/containers/sort.h"
#include "disassemble/disassembler.h"
#include "export/instruction_rows.h"
#include "machine/code/code_finder.h"

#include <errno.h>

bool sampled_places_add(struct sampled_places *places, const struct resolved_sample *sample,
                        struct error *err)
{
    // A function that reaches further is refused for its size.
    uint32_t offset = (uint32_t)min_u64(sample->own.symbol_offset, MOST_CODE_SIZE);
    uint64_t key = pack_u32(sample->own.symbol_id, offset);
    return !sample->own.symbol_id || hash_table_find(&places->seen, key) ||
           (vector_push(&places->ips, sample->record->sample.ip) &&
            hash_table_add_number(&places->seen, key, places->ips.count)) ||
           fail_no_memory(err);
}

void sampled_places_deinit(struct sampled_places *places)
{
    hash_table_deinit(&places->seen);
    vector_free(&places->ips);
}

struct annotator {
    struct export_core *core;
    struct code_finder finder;
    struct disassembler *disassembler;
    struct instruction_rows rows;
};

// The sampled places of one function, by rising offset. A pair's value is the key of `seen`.
struct places {
    const struct sort_pair *next, *end;
};

static uint32_t symbol_of(const struct sort_pair *place)
{
    return (uint32_t)(place->value >> 32);
}

static void report_missing(struct annotator *annotator, const struct dso *dso, const char *cause)
{
    diagnostics_add(annotator->core->diagnostics, DIAGNOSTIC_NO_CODE, dso->long_name, 1, "%s",
                    cause);
}

// No code starts with four zeros, though they decode on x86 and Arm.
static bool is_blank(struct cursor code, uint64_t offset)
{
    cursor_take(&code, offset);
    size_t size = min_u64(cursor_left(&code), 4);
    return size && memcmp(code.at, "\0\0\0", size) == 0;
}

// A JIT may list a function before it has written it, or with zeros in place of the code.
static bool is_sampled_blank(struct cursor code, struct places places)
{
    for (; places.next != places.end; places.next++)
        if (is_blank(code, (uint32_t)places.next->value))
            return true;
    return false;
}

// A sample proves that an instruction starts where it fell, so decoding starts afresh there, and
// an error before it can move no sample. So does the target of a jump, which may lead over data.
static bool sweep(struct annotator *annotator, struct function_rows *function, struct places places,
                  struct error *err)
{
    struct function_code *code = function->code;
    uint64_t start = function->request->symbol->start;
    struct cursor rest = code->bytes;
    struct instruction instruction;
    uint64_t landing = 0; // of the jumps so far, the nearest that is ahead
    for (uint64_t offset = 0; cursor_left(&rest); offset += instruction.size) {
        for (; code->marks != code->marks_end && code->marks->start - start <= offset;
             code->marks++)
            code->set = code->marks->set;
        while (places.next != places.end && (uint32_t)places.next->value <= offset)
            places.next++;
        uint64_t stop = places.next != places.end ? (uint32_t)places.next->value : UINT32_MAX;
        if (code->marks != code->marks_end)
            stop = min_u64(stop, code->marks->start - start);
        if (landing > offset)
            stop = min_u64(stop, landing);

        int failure = disassemble(annotator->disassembler, is_blank(rest, 0) ? SET_DATA : code->set,
                                  &rest, code->address + offset, stop - offset, &instruction);
        if (failure == ENOENT) {
            report_missing(annotator, function->request->dso,
                           "Such code needs the library libcapstone, which could not be loaded. "
                           "Install it.");
            return true;
        }
        if (failure)
            return fail_no_memory(err);
        if (instruction.flow == FLOW_JUMP && instruction.use == OPERAND_TARGET) {
            uint64_t target = instruction.operand - code->address;
            if (target > offset + instruction.size && (landing <= offset || target < landing))
                landing = target;
        }
        if (!instruction_rows_add(&annotator->rows, function, offset, &instruction, err))
            return false;
    }
    return true;
}

static bool write_function(struct annotator *annotator, struct places places, uint64_t first_ip,
                           struct error *err)
{
    struct export_core *core = annotator->core;
    const struct export_observer *observer = &core->job->observer;
    uint32_t symbol_id = symbol_of(places.next);
    const struct exported_symbol *exported = &core->symbols.symbols.items[symbol_id];
    struct symbol bounds = {.start = exported->place, .end = exported->end};
    struct code_request request = {.dso = core->catalog.dsos.items[exported->dso_id - 1],
                                   .symbol = exported->named ? exported->named : &bounds,
                                   .ran_at = first_ip - (uint32_t)places.next->value};
    struct function_code code;
    if ((observer->progressed && // for a chance to cancel
         !observer->progressed(observer->context, &(struct record_batch){0}, 0, err)) ||
        !code_finder_find(&annotator->finder, &request, &code, err))
        return false;
    if (!code.missing && is_sampled_blank(code.bytes, places))
        code.missing = "The jitdump or the file has zeros where samples fell, so it does not hold "
                       "the code that ran. The code was written later, or was left out.";
    if (code.missing) {
        report_missing(annotator, request.dso, code.missing);
        return true;
    }
    return sweep(annotator, &(struct function_rows){symbol_id, &request, &code}, places, err);
}

// By DSO, symbol and offset. NULL when memory runs out.
static struct sort_pair *sort_places(const struct symbol_catalog *symbols,
                                     const struct hash_table *seen)
{
    struct sort_pair *pairs = calloc(seen->count + 1, sizeof *pairs);
    if (!pairs)
        return NULL;
    for (size_t i = 0, count = 0; i < seen->capacity; i++)
        if (seen->slots[i].number)
            pairs[count++] = (struct sort_pair){seen->slots[i].key, seen->slots[i].key};
    bool ok = sort_pairs(pairs, seen->count);
    for (size_t i = 0; i < seen->count; i++)
        pairs[i].key = symbols->symbols.items[symbol_of(&pairs[i])].dso_id;
    if (ok && sort_pairs(pairs, seen->count))
        return pairs;
    free(pairs);
    return NULL;
}

bool write_instructions(struct export_core *core, const struct sampled_places *sampled,
                        struct error *err)
{
    struct annotator annotator = {
        .core = core,
        .finder = {.kcore = {.kernel = core->machines.host->kernel,
                             .recording = reader_recording(core->job->reader)}},
        .disassembler = disassembler_create(),
        .rows.core = core,
    };
    struct sort_pair *pairs = sort_places(&core->symbols, &sampled->seen);
    bool ok = (pairs && annotator.disassembler) || fail_no_memory(err);
    for (size_t first = 0, end = 0; ok && first < sampled->seen.count; first = end) {
        while (end < sampled->seen.count && symbol_of(&pairs[end]) == symbol_of(&pairs[first]))
            end++;
        uint64_t ip = sampled->ips.items[hash_table_number(&sampled->seen, pairs[first].value) - 1];
        ok = write_function(&annotator, (struct places){pairs + first, pairs + end}, ip, err);
    }
    free(pairs);
    instruction_rows_deinit(&annotator.rows);
    disassembler_destroy(annotator.disassembler);
    code_finder_deinit(&annotator.finder);
    return ok;
}
