// libdw reads no package before 0.191, and opens a .dwo file's path whatever is there. So it is
// shown each unit as an ordinary file of its own: the unit's part of each split section, and of
// the addresses and ranges that stay in the binary.
#include "symbols/dwarf/split_units.h"

#include "base/file.h"
#include "elf/dwarf_guard.h"
#include "symbols/find/debug_places.h"

#include <dwarf.h>
#include <errno.h>
#include <limits.h>

enum part {
    PART_NAMES,
    PART_INFO,
    PART_TYPES,
    PART_ABBREV,
    PART_STR,
    PART_STR_OFFSETS,
    PART_RNGLISTS,
    PART_ADDR,
    PART_RANGES,
    PART_COUNT,
};

enum {
    RNGLISTS_HEADER_SIZE = 12,
};

// It is the view's table of section names too.
static const struct part_kind {
    char name[24];
    const char *split_name; // NULL for what stays in the binary
    uint32_t column;        // in a package's index, if each unit has its own part
} part_kinds[PART_COUNT] = {
    [PART_NAMES] = {".shstrtab", NULL, 0},
    [PART_INFO] = {".debug_info", "info.dwo", DW_SECT_INFO},
    [PART_TYPES] = {".debug_types", "types.dwo", 0},
    [PART_ABBREV] = {".debug_abbrev", "abbrev.dwo", DW_SECT_ABBREV},
    [PART_STR] = {".debug_str", "str.dwo", 0},
    [PART_STR_OFFSETS] = {".debug_str_offsets", "str_offsets.dwo", DW_SECT_STR_OFFSETS},
    [PART_RNGLISTS] = {".debug_rnglists", "rnglists.dwo", DW_SECT_RNGLISTS},
    [PART_ADDR] = {".debug_addr", NULL, 0},
    [PART_RANGES] = {".debug_ranges", NULL, 0},
};

struct split_view {
    Elf *elf;
    Dwarf *dwarf;
};

struct split_search {
    struct split_units *splits;
    const struct symbol_search *options;
    Dwarf_Die *skeleton, *whole;
    uint64_t id;
    Dwarf_Half version;
};

static Dwarf_Attribute *attribute_of(const struct split_search *search, unsigned name,
                                     unsigned older_name, Dwarf_Attribute *attribute)
{
    return dwarf_attr(search->skeleton, search->version < 5 ? older_name : name, attribute);
}

static struct cursor part_in_binary(const struct split_search *search, const char *kind,
                                    unsigned base, unsigned older_base, uint64_t header_size)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset = header_size;
    dwarf_formudata(attribute_of(search, base, older_base, &attribute), &offset);
    struct cursor part = dwarf_file_section(search->splits->skeletons, kind);
    cursor_take(&part, offset - header_size);
    return part;
}

static uint64_t item_at(struct cursor array, uint64_t index, size_t size)
{
    cursor_take_array(&array, index, size);
    return cursor_unsigned(&array, size);
}

// Narrows the parts to one unit's, by a package's index (section 7.3.5 of DWARF 5). GNU's older
// index has the same layout, and numbers alike the columns that DWARF 4 needs.
static bool narrow_parts(struct cursor index, uint64_t id, struct cursor *parts)
{
    cursor_u32(&index); // the version
    uint64_t columns = cursor_u32(&index), rows = cursor_u32(&index), slots = cursor_u32(&index);
    struct cursor ids = cursor_split(&index, 8 * slots), numbers = cursor_split(&index, 4 * slots);
    uint64_t row = 0;
    for (uint64_t i = 0; !index.overrun && i < slots; i++) {
        uint64_t slot = (id + i * (id >> 32 | 1)) & (slots - 1);
        row = item_at(numbers, slot, 4);
        if (!row || item_at(ids, slot, 8) == id)
            break;
    }
    // A row of the columns' kinds is followed by the rows of offsets, and then those of sizes.
    for (uint64_t column = 0; column < min_u64(columns, PART_COUNT + 1); column++) {
        for (size_t i = 0; i < PART_COUNT; i++) {
            if (!part_kinds[i].column || part_kinds[i].column != item_at(index, column, 4))
                continue;
            cursor_take(&parts[i], item_at(index, row * columns + column, 4));
            parts[i] = cursor_split(&parts[i], item_at(index, (rows + row) * columns + column, 4));
        }
    }
    parts[PART_TYPES].end = parts[PART_TYPES].at; // those have an index of their own
    return row;
}

static bool add_section(Elf *elf, enum part part, struct cursor bytes)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = section ? elf_newdata(section) : NULL;
    if (!data)
        return false;
    data->d_buf = (void *)bytes.at;
    data->d_size = cursor_left(&bytes);
    return gelf_update_shdr(section,
                            &(GElf_Shdr){.sh_name = part * sizeof *part_kinds,
                                         .sh_type = part == PART_NAMES ? SHT_STRTAB : SHT_PROGBITS,
                                         .sh_size = data->d_size});
}

static bool make_view(struct split_view *view, Elf *model, const struct cursor *parts)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(model, &header) || !(view->elf = elf_clone(model, ELF_C_EMPTY)) ||
        !gelf_newehdr(view->elf, gelf_getclass(model)))
        return false;
    for (enum part part = 0; part < PART_COUNT; part++)
        if (!add_section(view->elf, part, parts[part]))
            return false;
    header.e_shstrndx = 1 + PART_NAMES;
    gelf_update_ehdr(view->elf, &header);
    view->dwarf = dwarf_guard_adopt(dwarf_begin_elf(view->elf, DWARF_C_READ, NULL));
    return true;
}

// The unit's id is the evidence that the file is of this build.
static bool find_in_file(const struct split_search *search, const struct dwarf_file *file)
{
    struct cursor parts[PART_COUNT] = {
        [PART_NAMES] = cursor_over(part_kinds, sizeof part_kinds, false),
        [PART_ADDR] = part_in_binary(search, "addr", DW_AT_addr_base, DW_AT_GNU_addr_base, 0),
        [PART_RANGES] = part_in_binary(search, "ranges", 0, DW_AT_GNU_ranges_base, 0),
    };
    for (size_t i = 0; i < PART_COUNT; i++)
        if (part_kinds[i].split_name)
            parts[i] = dwarf_file_section(file, part_kinds[i].split_name);
    struct cursor index = dwarf_file_section(file, "cu_index");
    if (cursor_left(&index) && !narrow_parts(index, search->id, parts))
        return true;
    if (!cursor_left(&parts[PART_RNGLISTS])) // gcc before 11 leaves them in the binary
        parts[PART_RNGLISTS] =
            part_in_binary(search, "rnglists", DW_AT_rnglists_base, 0, RNGLISTS_HEADER_SIZE);

    struct split_units *splits = search->splits;
    if (!vector_push(&splits->views, (struct split_view){0}))
        return false;
    struct split_view *view = &splits->views.items[splits->views.count - 1];
    if (!make_view(view, file->elf, parts))
        return false;
    Dwarf_Die entry;
    uint8_t type;
    uint64_t id;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(view->dwarf, cu, &cu, NULL, &type, NULL, NULL) == 0;)
        if (type == DW_UT_split_compile &&
            dwarf_cu_info(cu, NULL, NULL, &entry, NULL, &id, NULL, NULL) == 0 && id == search->id)
            *search->whole = entry;
    return true;
}

// Opens the file at `splits->path`. It stays closed if it is absent or unreadable.
static bool open_file(const struct split_search *search, struct dwarf_file *file)
{
    const char *path = text_string(&search->splits->path);
    struct elf_file *found;
    int code = search_note_failure(search->options, path, elf_file_open(path, &found));
    bool ok = !search->splits->path.failed && code != ENOMEM &&
              (code || dwarf_file_open(file, found, path, NULL, search->options));
    elf_file_close(found);
    if (!ok || file->fault)
        dwarf_file_deinit(file);
    return ok;
}

PRINTF_LIKE(2, 3)
static bool try_package(const struct split_search *search, const char *format, ...)
{
    struct split_units *splits = search->splits;
    text_clear(&splits->path);
    PASS_FORMAT(format, text_format_list, &splits->path);
    char real[PATH_MAX];
    if (!realpath(text_string(&splits->path), real))
        return errno != ENOMEM && !splits->path.failed;
    vector_each (package, &splits->packages)
        if (package->path && strcmp(package->path, real) == 0)
            return true;
    return vector_push(&splits->packages, (struct dwarf_file){0}) &&
           open_file(search, &splits->packages.items[splits->packages.count - 1]);
}

static bool seek_packages(const struct split_search *search)
{
    const struct dwarf_file *file = search->splits->skeletons;
    const char *program = search->splits->program, *name = path_base_name(program);
    search->splits->sought_packages = true;
    bool ok = (!file->path || try_package(search, "%s.dwp", file->path)) &&
              try_package(search, "%s%s.dwp", file->folder, name) &&
              (!may_use_own_root(search->options) || try_package(search, "%s.dwp", program));
    for (struct debug_place at = {0}; ok && debug_place_next(&at, search->options, NULL);)
        ok = try_package(search, "%s%s.dwp", at.root, program) &&
             try_package(search, "%s%s%s.dwp", at.root, at.tree, program) &&
             try_package(search, "%s%s/%s.dwp", at.root, at.tree, name);
    return ok;
}

// Follows a relative path from the present one; an absolute path replaces it.
static void follow(struct text *path, const char *next)
{
    if (!next)
        return;
    if (*next == '/')
        text_clear(path);
    else if (path->length && path->bytes[path->length - 1] != '/')
        text_append_string(path, "/");
    text_append_string(path, next);
}

static bool try_single(const struct split_search *search, const char *subfolder)
{
    struct split_units *splits = search->splits;
    Dwarf_Attribute name;
    text_clear(&splits->path);
    follow(&splits->path, splits->skeletons->folder);
    follow(&splits->path, subfolder);
    follow(&splits->path,
           dwarf_formstring(attribute_of(search, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &name)));
    if (!vector_push(&splits->singles, (struct dwarf_file){0}))
        return false;
    struct dwarf_file *file = &splits->singles.items[splits->singles.count - 1];
    return open_file(search, file) && (!file->elf || find_in_file(search, file));
}

bool split_units_find(struct split_units *splits, const struct symbol_search *options,
                      Dwarf_Die *skeleton, Dwarf_Die *whole)
{
    struct split_search search = {splits, options, skeleton, whole, 0, 0};
    *whole = (Dwarf_Die){0};
    dwarf_cu_info(skeleton->cu, &search.version, NULL, NULL, NULL, &search.id, NULL, NULL);
    if (errno == ENOMEM || (!splits->sought_packages && !seek_packages(&search)))
        return false;
    vector_each (package, &splits->packages)
        if (!whole->cu && package->elf && !find_in_file(&search, package))
            return false;
    Dwarf_Attribute folder;
    return (whole->cu || try_single(&search, NULL)) &&
           (whole->cu ||
            try_single(&search, dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &folder))));
}

void split_units_deinit(struct split_units *splits)
{
    vector_each (view, &splits->views) {
        dwarf_end(view->dwarf);
        elf_end(view->elf);
    }
    vector_each (file, &splits->packages)
        dwarf_file_deinit(file);
    vector_each (file, &splits->singles)
        dwarf_file_deinit(file);
    vector_free(&splits->views);
    vector_free(&splits->packages);
    vector_free(&splits->singles);
    text_deinit(&splits->path);
}
