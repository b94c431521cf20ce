// Any bytes as a DWARF line program, in both byte orders. A row that is found must not start after
// the address.
#include "symbols/dwarf/source_lines.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    for (int swap = 0; swap < 2; swap++) {
        struct cursor all = cursor_over(size ? (const void *)bytes : "", size, swap);
        struct line_header header = {0};
        struct source_lines lines = {0};
        struct arena paths = {0};
        if (!line_header_read(&header, &(struct line_sections){all, all, all}, 0, "/src") ||
            !source_lines_read(&lines, &header, 1))
            abort();
        vector_each (file, &header.files)
            if (!line_header_join(&header, file, &paths))
                abort();
        vector_each (row, &lines.rows) {
            const struct line_sequence *found = source_lines_sequence(&lines, row->address);
            if (found && source_lines_row(&lines, found, row->address)->address > row->address)
                abort();
        }
        arena_deinit(&paths);
        source_lines_deinit(&lines);
        line_header_deinit(&header);
    }
    return 0;
}
