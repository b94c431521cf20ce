// The tables of folders and files of DWARF 5, section 6.2.4.
#include "symbols/dwarf/source_stamps.h"

#include <dwarf.h>

// Gives a number, or 0 for a form that is none. One of unknown size overruns the cursor.
static uint64_t take_value(struct cursor *c, uint64_t form, size_t offset_size)
{
    switch (form) {
    case DW_FORM_string:
        cursor_string(c);
        return 0;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        return cursor_unsigned(c, offset_size);
    case DW_FORM_udata:
        return cursor_uleb128(c);
    case DW_FORM_data1:
        return cursor_u8(c);
    case DW_FORM_data2:
        return cursor_u16(c);
    case DW_FORM_data4:
        return cursor_u32(c);
    case DW_FORM_data8:
        return cursor_u64(c);
    default:
        cursor_take(c, form == DW_FORM_data16 ? MD5_SIZE : UINT64_MAX);
        return 0;
    }
}

static void read_table(struct cursor *c, size_t offset_size, struct source_stamp *stamps,
                       size_t count)
{
    size_t field_count = cursor_u8(c);
    struct cursor formats = *c;
    for (size_t i = 0; i < 2 * field_count; i++)
        cursor_uleb128(c);
    uint64_t entry_count = cursor_uleb128(c);
    for (uint64_t entry = 0; field_count && entry < entry_count && !c->overrun; entry++) {
        struct cursor format = formats;
        for (size_t i = 0; i < field_count; i++) {
            uint64_t content = cursor_uleb128(&format), form = cursor_uleb128(&format);
            const unsigned char *start = c->at;
            uint64_t value = take_value(c, form, offset_size);
            if (c->overrun || entry >= count)
                continue;
            if (content == DW_LNCT_MD5 && form == DW_FORM_data16)
                stamps[entry].md5 = start;
            else if (content == DW_LNCT_size)
                stamps[entry].size = value;
            else if (content == DW_LNCT_timestamp)
                stamps[entry].modified = value;
        }
    }
}

void source_stamps_read(struct source_stamp *stamps, size_t count, struct cursor program)
{
    size_t offset_size = cursor_u32(&program) == UINT32_MAX ? 8 : 4;
    cursor_take(&program, offset_size == 8 ? 8 : 0);
    if (cursor_u16(&program) != 5)
        return;
    cursor_take(&program, 2); // address and segment sizes
    struct cursor header = cursor_split(&program, cursor_unsigned(&program, offset_size));
    cursor_take(&header, 5); // what the state machine needs
    cursor_take(&header, cursor_u8(&header) - 1U);
    read_table(&header, offset_size, NULL, 0);
    read_table(&header, offset_size, stamps, count);
}
