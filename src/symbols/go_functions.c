// The layouts are pcHeader, moduledata and _func in Go's runtime; debug/gosym has the older ones.
// After a header, the table lists each function's start and the place of its record, and then the
// end of the last. A record repeats the start, and then tells where the name is.
//
// The table is found as the runtime finds it, through the module's descriptor, which starts with a
// pointer to it. Its section will not do: an external linker may merge that into another, and the
// program may carry another Go program as data. Only the descriptor has the start of Go's text in
// every release, and with cgo that is not the start of .text.
#include "symbols/go_functions.h"

#include "elf/loaded_image.h"

enum {
    HEADER_PREFIX_SIZE = 8, // magic, two zeros, the sizes of an instruction and of a word
    // Words of the descriptor, counted from its pointer to the list.
    MODULE_LIST_LENGTH = 1,
    MODULE_LOWEST_ADDRESS = 4,
    MODULE_END_ADDRESS = 5,
    MODULE_TEXT = 6,
};

static const struct go_format {
    uint32_t magic;
    uint8_t names_word, records_word; // the header's words with their offsets; 0 if it has none
    uint8_t module_list_word;         // the descriptor's word that points to the list
    bool is_relative;                 // starts are 32-bit distances from the text's
} formats[] = {
    {0xfffffffb, 0, 0, 3, false},  // from Go 1.2
    {0xfffffffa, 2, 6, 16, false}, // 1.16
    {0xfffffff0, 3, 7, 16, true},  // 1.18
    {0xfffffff1, 3, 7, 16, true},  // 1.20
};

// All places are link-time addresses.
struct go_table {
    const struct loaded_image *image;
    const struct go_format *format;
    uint64_t count, list, records, names, text;
    size_t field_size; // in the list
};

static bool read_header(struct go_table *go, uint64_t address)
{
    const struct loaded_image *image = go->image;
    struct cursor header = elf_bytes_at(image->file, address);
    uint32_t magic = cursor_u32(&header);
    const struct go_format *format = formats;
    while (format->magic != magic)
        if (++format == formats + COUNT_OF(formats))
            return false;
    uint16_t zeros = cursor_u16(&header);
    cursor_u8(&header);
    if (zeros || cursor_u8(&header) != image->word_size)
        return false;

    uint64_t words = address + HEADER_PREFIX_SIZE;
    *go = (struct go_table){
        .image = image,
        .format = format,
        .count = loaded_image_word(image, words, 0),
        .list = words + image->word_size,
        .records = address,
        .names = address,
        .field_size = format->is_relative ? 4 : image->word_size,
    };
    if (format->records_word) {
        go->names += loaded_image_word(image, words, format->names_word);
        go->list = go->records += loaded_image_word(image, words, format->records_word);
    }
    return cursor_take_array(&header, go->count, 2 * go->field_size);
}

static uint64_t field_at(const struct go_table *go, uint64_t array, uint64_t index)
{
    return loaded_image_read(go->image, array + index * go->field_size, go->field_size);
}

static uint64_t start_of(const struct go_table *go, uint64_t index)
{
    return go->text + field_at(go, go->list, 2 * index);
}

// The bounds differ if an external linker has moved parts of a very large text apart.
static bool read_module(struct go_table *go, uint64_t module)
{
    const struct loaded_image *image = go->image;
    if (!read_header(go, loaded_image_word(image, module, 0)))
        return false;
    uint64_t words = module + go->format->module_list_word * image->word_size;
    if (loaded_image_word(image, words, 0) != go->list ||
        loaded_image_word(image, words, MODULE_LIST_LENGTH) != go->count + 1)
        return false;
    if (!go->format->is_relative)
        return true;
    go->text = loaded_image_word(image, words, MODULE_TEXT);
    return start_of(go, 0) == loaded_image_word(image, words, MODULE_LOWEST_ADDRESS) &&
           start_of(go, go->count) == loaded_image_word(image, words, MODULE_END_ADDRESS);
}

// The descriptor is among the writable data, which come last.
static bool find_module(struct go_table *go)
{
    const struct elf_file *file = go->image->file;
    struct cursor unread = elf_file_bytes(file); // overlapping segments must not multiply the work
    size_t step = go->image->word_size;
    for (size_t i = file->segments.count; i--;) {
        const struct elf_segment *segment = &file->segments.items[i];
        if (segment->executable || !cursor_take(&unread, segment->file_size))
            continue;
        for (uint64_t at = -segment->address & (step - 1); at < segment->file_size; at += step)
            if (read_module(go, segment->address + at))
                return true;
    }
    return false;
}

// Before Go 1.5 there is no descriptor, but absolute addresses need none.
static bool find_table(struct go_table *go)
{
    GElf_Shdr section;
    return (elf_file_section(go->image->file, ".gopclntab", &section) &&
            read_header(go, section.sh_addr) && !go->format->is_relative) ||
           find_module(go);
}

static bool append_functions(struct symbol_table *table, const struct go_table *go)
{
    const struct elf_file *file = go->image->file;
    struct cursor names = elf_bytes_at(file, go->names);
    const unsigned char *last_nul = memrchr(names.at, 0, cursor_left(&names));
    size_t count_before = table->symbols.count;
    for (uint64_t i = 0; last_nul && i < go->count; i++) {
        uint64_t start = start_of(go, i), end = start_of(go, i + 1);
        uint64_t record = go->records + field_at(go, go->list, 2 * i + 1);
        uint64_t name = loaded_image_read(go->image, record + go->field_size, 4);
        struct symbol symbol = {.binding = BINDING_GLOBAL};
        if (end < start || go->text + field_at(go, record, 0) != start ||
            name > (uint64_t)(last_nul - names.at) ||
            !elf_file_offset_of(file, start, &symbol.start)) {
            table->symbols.count = count_before;
            break;
        }
        symbol.end = add_saturating(symbol.start, end - start);
        symbol.name = (const char *)names.at + name;
        if (end > start && *symbol.name && !vector_push(&table->symbols, symbol))
            return false;
    }
    return true;
}

static bool is_go_note(const struct elf_file *file, Elf_Scn *section)
{
    static const char owner[] = "Go";
    struct cursor note = elf_section_bytes(file, section);
    cursor_take(&note, sizeof(GElf_Nhdr));
    const unsigned char *name = cursor_take(&note, sizeof owner);
    return name && memcmp(name, owner, sizeof owner) == 0;
}

// Spares other programs the search. Names alone will not do, as llvm-strip garbles those of Go's
// sections, and the note with Go's build id can be left out.
static bool may_be_go(const struct elf_file *file)
{
    static const char *const signs[] = {".gopclntab", ".data.rel.ro.gopclntab", ".go.buildinfo"};
    GElf_Shdr header;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (elf_file_section(file, signs[i], &header))
            return true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE &&
            is_go_note(file, section))
            return true;
    return !elf_nextscn(file->elf, NULL);
}

bool go_functions_append(struct symbol_table *table, const struct elf_file *file)
{
    if (!may_be_go(file))
        return true;
    struct loaded_image image;
    struct go_table go = {.image = &image};
    bool ok = loaded_image_init(&image, file) && (!find_table(&go) || append_functions(table, &go));
    loaded_image_deinit(&image);
    return ok;
}
