#include "export/instruction_rows.h"

#include "symbols/demangle.h"

#include <inttypes.h>

static const char *flow_name(const struct instruction *instruction)
{
    static const char *const names[] = {
        [FLOW_BRANCH] = "branch",
        [FLOW_JUMP] = "jump",
        [FLOW_CALL] = "call",
        [FLOW_RETURN] = "return",
    };
    bool is_indirect = instruction->flow == FLOW_JUMP && instruction->use != OPERAND_TARGET;
    return is_indirect ? "indirect" : names[instruction->flow];
}

// Demangling costs as much as twenty rows, and names recur. A failure is left in `scratch`.
static const char *shown_name(struct instruction_rows *rows, const char *name)
{
    if (!name || !rows->core->job->settings->demangle)
        return name;
    const char *key = string_pool_intern(&rows->linker_names, name);
    const char *shown = hash_table_pointer(&rows->demangled, (uintptr_t)key);
    if (shown)
        return shown;
    text_clear(&rows->scratch);
    shown = demangle(name, &rows->scratch)
                ? string_pool_intern(&rows->shown_names, text_string(&rows->scratch))
                : key;
    rows->scratch.failed |=
        !key || !shown || !hash_table_add_pointer(&rows->demangled, (uintptr_t)key, (void *)shown);
    return shown ? shown : name;
}

// `*target` gets the offset to which it leads within the function, if it does.
static bool spell(struct instruction_rows *rows, const struct function_code *code, uint64_t offset,
                  const struct instruction *instruction, struct cell *target, struct error *err)
{
    struct text *text = &rows->text;
    struct code_name name = {0};
    text_clear(text);
    text_append_string(text, instruction->text);
    if (instruction->use && code->name_operand &&
        !code->name_operand(code->source, code->address + offset, instruction, &name, err))
        return false;

    uint64_t within = instruction->operand - code->address;
    bool is_target = instruction->use == OPERAND_TARGET;
    bool is_recursion = instruction->flow == FLOW_CALL && !within && name.name;
    if (is_target && !name.is_elsewhere && within < cursor_left(&code->bytes) && !is_recursion) {
        *target = integer_cell((int64_t)within);
        text_format(text, "+0x%" PRIx64, within);
    } else if (name.name) {
        text_append_string(text, is_target ? "" : "  # ");
        text_append_string(text, shown_name(rows, name.name));
        if (name.offset)
            text_format(text, "+0x%" PRIx64, name.offset);
    } else if (is_target && name.is_elsewhere) {
        text_append_string(text, "unknown");
    } else if (is_target) {
        text_format(text, "0x%" PRIx64, instruction->operand);
    }
    return true;
}

bool instruction_rows_add(struct instruction_rows *rows, const struct function_rows *function,
                          uint64_t offset, const struct instruction *instruction, struct error *err)
{
    const struct code_request *request = function->request;
    struct location location = {.dso = request->dso,
                                .address = request->symbol->start + offset,
                                .symbol = request->symbol->name ? request->symbol : NULL};
    struct cell target = {.type = CELL_NULL};
    struct source_frames found = {0};
    if (!spell(rows, function->code, offset, instruction, &target, err) ||
        !frames_find_source(&rows->core->frames, &location, &found, err))
        return false;

    struct source_frame own = found.count ? found.items[found.count - 1] : (struct source_frame){0};
    struct source_frame host = found.count > 1 ? found.items[0] : (struct source_frame){0};
    const char *inlined = shown_name(rows, own.linkage_name  ? own.linkage_name
                                           : own.scoped_name ? own.scoped_name
                                                             : own.name);
    if (rows->text.failed || rows->scratch.failed ||
        (own.file && !string_pool_intern(&rows->core->frames.files, own.file)) ||
        (host.file && !string_pool_intern(&rows->core->frames.files, host.file)))
        return fail_no_memory(err);
    return WRITE_ROW(rows->core->job->sink, TABLE_INSTRUCTIONS, err, integer_cell(++rows->last_id),
                     integer_cell(function->symbol_id), integer_cell(offset),
                     integer_cell(instruction->size), string_cell(text_string(&rows->text)),
                     string_cell(own.file), optional_integer_cell(own.line, own.line),
                     integer_cell(function->code->address + offset),
                     string_cell(flow_name(instruction)), target, string_cell(inlined),
                     string_cell(host.file), optional_integer_cell(host.line, host.line));
}

void instruction_rows_deinit(struct instruction_rows *rows)
{
    string_pool_deinit(&rows->linker_names);
    string_pool_deinit(&rows->shown_names);
    hash_table_deinit(&rows->demangled);
    text_deinit(&rows->text);
    text_deinit(&rows->scratch);
}
