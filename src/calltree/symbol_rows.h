// The one writer of symbols' rows. It keeps what the tree's tables must know of each.
#pragma once

#include "base/text.h"
#include "calltree/counted_tree.h"
#include "tables/row_writing.h"

// The columns of `symbols`, `symbol_kinds` and `symbol_info`. Only `linkage_name` may be NULL.
struct symbol_description {
    uint32_t dso_id;
    int64_t start, end, binding, entry_offset, start_line;
    const char *name, *kind, *linkage_name;
    const char *file; // not written: it tells apart inlined functions of one name; may be empty
};

struct symbol_rows {
    struct row_sink *sink;
    VECTOR(uint64_t) name_hashes; // these two are by id
    VECTOR(uint32_t) function_ids;
    struct hash_table first_copies; // of a JIT's functions, by their names' hashes
    uint32_t gap_symbol;
    struct text scratch;
};

// Symbol 0 is there from the start. Deinit it after a failure too.
bool symbol_rows_init(struct symbol_rows *rows, struct row_sink *sink, struct error *err);
void symbol_rows_deinit(struct symbol_rows *rows);

// The symbol gets the next id. `dso_name` is the stable one, or NULL for no DSO.
bool write_symbol_rows(struct symbol_rows *rows, const struct symbol_description *symbol,
                       const char *dso_name, bool is_in_jit, struct error *err);

static inline struct tree_legend symbol_rows_legend(const struct symbol_rows *rows,
                                                    const struct frame *frames)
{
    return (struct tree_legend){.frames = frames,
                                .symbol_count = rows->name_hashes.count,
                                .name_hashes = rows->name_hashes.items,
                                .function_ids = rows->function_ids.items,
                                .gap_symbol = rows->gap_symbol};
}
