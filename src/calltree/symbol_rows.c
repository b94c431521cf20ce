#include "calltree/symbol_rows.h"

#include "base/containers/hash.h"
#include "base/utf8.h"

// docs/schema.md states this algorithm, and databases of different releases must agree on it.
static uint64_t hash_names(struct text *scratch, const char *function, const char *dso_name)
{
    dso_name = dso_name ? dso_name : "unknown";
    text_clear(scratch);
    text_append_utf8(scratch, function, strlen(function));
    text_append(scratch, "", 1);
    text_append_utf8(scratch, dso_name, strlen(dso_name));
    return hash_bytes(text_string(scratch), scratch->length, 0);
}

// A JIT compiles a function many times, and in many processes. All are one function: the first.
static bool add(struct symbol_rows *rows, const char *name, const char *dso_name, bool has_copies,
                struct error *err)
{
    uint64_t hash = hash_names(&rows->scratch, name, dso_name), id = rows->name_hashes.count;
    uint64_t first = has_copies ? hash_table_number(&rows->first_copies, hash) : 0;
    return (!rows->scratch.failed && vector_push(&rows->name_hashes, hash) &&
            vector_push(&rows->function_ids, (uint32_t)(first ? first : id)) &&
            (first || !has_copies || hash_table_add_number(&rows->first_copies, hash, id))) ||
           fail_no_memory(err);
}

bool symbol_rows_init(struct symbol_rows *rows, struct row_sink *sink, struct error *err)
{
    *rows = (struct symbol_rows){.sink = sink};
    return add(rows, "unknown", NULL, false, err);
}

void symbol_rows_deinit(struct symbol_rows *rows)
{
    vector_free(&rows->name_hashes);
    vector_free(&rows->function_ids);
    hash_table_deinit(&rows->first_copies);
    text_deinit(&rows->scratch);
}

bool write_symbol_rows(struct symbol_rows *rows, const struct symbol_description *symbol,
                       const char *dso_name, bool is_in_jit, struct error *err)
{
    struct cell id = integer_cell((int64_t)rows->name_hashes.count);
    if (strcmp(symbol->kind, "skipped") == 0)
        rows->gap_symbol = (uint32_t)rows->name_hashes.count;
    return add(rows, symbol->name, dso_name, is_in_jit && strcmp(symbol->kind, "function") == 0,
               err) &&
           WRITE_ROW(rows->sink, TABLE_SYMBOLS, err, id, integer_cell(symbol->dso_id),
                     integer_cell(symbol->start), integer_cell(symbol->end),
                     integer_cell(symbol->binding), string_cell(symbol->name)) &&
           WRITE_NAMED(rows->sink, TABLE_SYMBOL_KINDS, err, .id = id,
                       .kind = string_cell(symbol->kind),
                       .entry_offset = integer_cell(symbol->entry_offset),
                       .start_line = nonzero_cell(symbol->start_line)) &&
           (!symbol->linkage_name ||
            WRITE_ROW(rows->sink, TABLE_SYMBOL_INFO, err, id, string_cell(symbol->linkage_name)));
}
