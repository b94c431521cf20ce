#include "symbols/dwarf/line_header.h"

#include <dwarf.h>

struct field_reader {
    struct cursor fields;
    const struct line_sections *sections;
    size_t offset_size;
};

struct field {
    uint64_t number;
    const char *string;
    const unsigned char *md5;
};

static struct field string_at(struct cursor section, uint64_t offset)
{
    cursor_take(&section, offset);
    const char *string = cursor_string(&section);
    return (struct field){.string = section.overrun ? NULL : string};
}

// A form of unknown size overruns the cursor.
static struct field take_field(struct field_reader *reader, uint64_t form)
{
    struct cursor *c = &reader->fields;
    switch (form) {
    case DW_FORM_string:
        return (struct field){.string = cursor_string(c)};
    case DW_FORM_strp:
        return string_at(reader->sections->strings, cursor_unsigned(c, reader->offset_size));
    case DW_FORM_line_strp:
        return string_at(reader->sections->line_strings, cursor_unsigned(c, reader->offset_size));
    case DW_FORM_udata:
        return (struct field){.number = cursor_uleb128(c)};
    case DW_FORM_data1:
        return (struct field){.number = cursor_u8(c)};
    case DW_FORM_data2:
        return (struct field){.number = cursor_u16(c)};
    case DW_FORM_data4:
        return (struct field){.number = cursor_u32(c)};
    case DW_FORM_data8:
        return (struct field){.number = cursor_u64(c)};
    case DW_FORM_data16:
        return (struct field){.md5 = cursor_take(c, MD5_SIZE)};
    default:
        cursor_take(c, form == DW_FORM_block ? cursor_uleb128(c) : UINT64_MAX);
        return (struct field){0};
    }
}

static struct line_file take_entry(struct field_reader *reader, struct cursor format)
{
    struct line_file file = {0};
    while (cursor_left(&format)) {
        uint64_t content = cursor_uleb128(&format);
        struct field field = take_field(reader, cursor_uleb128(&format));
        if (content == DW_LNCT_path)
            file.name = field.string;
        else if (content == DW_LNCT_directory_index)
            file.folder = field.number;
        else if (content == DW_LNCT_MD5)
            file.stamp.md5 = field.md5;
        else if (content == DW_LNCT_size)
            file.stamp.size = field.number;
        else if (content == DW_LNCT_timestamp)
            file.stamp.modified = field.number;
    }
    return file;
}

// Each of DWARF 5's two lists starts with the format of its entries.
static bool read_lists(struct line_header *header, struct field_reader *reader)
{
    struct cursor *c = &reader->fields;
    for (int list = 0; list < 2; list++) {
        size_t field_count = cursor_u8(c);
        struct cursor format = *c;
        for (size_t i = 0; i < 2 * field_count; i++)
            cursor_uleb128(c);
        format.end = c->at;
        for (uint64_t count = cursor_uleb128(c); field_count && count && !c->overrun; count--) {
            struct line_file entry = take_entry(reader, format);
            if (!c->overrun && !vector_push(list ? &header->files : &header->folders, entry))
                return false;
        }
    }
    return true;
}

bool line_header_add_file(struct line_header *header, struct cursor *entry)
{
    struct line_file file = {.name = cursor_string(entry)};
    file.folder = cursor_uleb128(entry);
    file.stamp.modified = cursor_uleb128(entry);
    file.stamp.size = cursor_uleb128(entry);
    return entry->overrun || vector_push(&header->files, file);
}

// Both count from 1, and end with an empty name.
static bool read_older_lists(struct line_header *header, struct cursor *c, const char *first_folder)
{
    bool ok = vector_push(&header->folders, (struct line_file){.name = first_folder}) &&
              vector_push(&header->files, (struct line_file){0});
    for (const char *name; ok && *(name = cursor_string(c));)
        ok = vector_push(&header->folders, (struct line_file){.name = name});
    for (struct cursor ahead; ok && (ahead = *c, cursor_u8(&ahead));)
        ok = line_header_add_file(header, c);
    return ok;
}

bool line_header_read(struct line_header *header, const struct line_sections *sections,
                      uint64_t offset, const char *compiler_folder)
{
    struct cursor table = sections->tables, *program = &header->program;
    cursor_take(&table, offset);
    uint64_t length = cursor_u32(&table);
    struct field_reader reader = {.sections = sections,
                                  .offset_size = length == UINT32_MAX ? 8 : 4};
    *program = cursor_split(&table, reader.offset_size == 8 ? cursor_u64(&table) : length);
    uint16_t version = cursor_u16(program);
    cursor_take(program, version >= 5 ? 2 : 0); // address and segment sizes
    reader.fields = cursor_split(program, cursor_unsigned(program, reader.offset_size));

    struct cursor *c = &reader.fields;
    header->instruction_size = cursor_u8(c);
    cursor_take(c, version >= 4 ? 2 : 1); // operations per instruction, default is_stmt
    header->line_base = (int8_t)cursor_u8(c);
    header->line_range = cursor_u8(c);
    header->opcode_base = cursor_u8(c);
    header->operand_counts = cursor_take(c, header->opcode_base - 1U);
    if (version < 2 || version > 5 || !header->line_range || c->overrun)
        return true;
    bool ok =
        version == 5 ? read_lists(header, &reader) : read_older_lists(header, c, compiler_folder);
    header->is_valid = !c->overrun;
    return ok;
}

static const char *folder_name(const struct line_header *header, uint64_t number)
{
    const char *name = number < header->folders.count ? header->folders.items[number].name : NULL;
    return name ? name : "";
}

// A build that makes the compiler's folder relative does the same to the other folders, so one that
// starts with it is whole.
bool line_header_join(const struct line_header *header, struct line_file *file, struct arena *arena)
{
    if (!file->name || *file->name == '/') {
        file->stamp.path = file->name;
        return true;
    }
    const char *root = folder_name(header, 0), *folder = folder_name(header, file->folder);
    size_t length = strlen(root);
    if (*folder == '/' ||
        (strncmp(folder, root, length) == 0 && (!folder[length] || folder[length] == '/')))
        root = "";
    file->stamp.path = arena_format(arena, "%s%s%s%s%s", root, *root ? "/" : "", folder,
                                    *folder ? "/" : "", file->name);
    return file->stamp.path;
}

void line_header_deinit(struct line_header *header)
{
    vector_free(&header->folders);
    vector_free(&header->files);
}
