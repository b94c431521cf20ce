// Any bytes as a DWARF line program, in both byte orders. A row that is found must not start after
// the address.
#include "symbols/dwarf/source_lines.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    for (int swap = 0; swap < 2; swap++) {
        struct source_lines lines = {0};
        if (!source_lines_read(&lines, cursor_over(size ? (const void *)bytes : "", size, swap), 1))
            abort();
        vector_each (row, &lines.rows) {
            const struct line_row *found = source_lines_find(&lines, row->address);
            if (found && found->address > row->address)
                abort();
        }
        source_lines_deinit(&lines);
    }
    return 0;
}
