#include "elf/elf_file.h"

#include "base/file.h"
#include "elf/dwarf_guard.h"
#include "elf/elf_mapping.h"

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    // Smaller files are read instead of mapped. `perf inject --jit` makes one for each function,
    // and a process may have only 65,530 mappings.
    MIN_MAPPED_SIZE = 32 * 1024,
    MAX_SEGMENTS = 1024, // they are searched in turn; real files have a handful
};

// libelf keeps its version in a global, which must be set before any thread reads it.
__attribute__((constructor)) static void set_libelf_version(void)
{
    elf_version(EV_CURRENT);
}

// `perf inject --jit` maps the .text of its files by offset, which equals its address. At first it
// wrote no program header, and then one of the right size, but at offset 0.
static bool mend_injected_segment(struct elf_file *file)
{
    GElf_Shdr text;
    if (file->header.e_type != ET_DYN || file->segments.count > 1 ||
        !elf_file_section(file, ".text", &text) || text.sh_addr != text.sh_offset ||
        text.sh_addr != file->header.e_entry)
        return true;
    const struct elf_segment *stated = file->segments.items;
    if (file->segments.count && (stated->offset || stated->file_size != text.sh_size))
        return true;
    file->segments.count = 0;
    return vector_push(&file->segments, (struct elf_segment){text.sh_addr, text.sh_offset,
                                                             text.sh_size, text.sh_size, true});
}

static int read_headers(struct elf_file *file)
{
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header))
        return ENOEXEC;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
        struct elf_segment segment = {header.p_vaddr, header.p_offset, header.p_filesz,
                                      header.p_memsz, header.p_flags & PF_X};
        if (header.p_type == PT_LOAD && !vector_push(&file->segments, segment))
            return ENOMEM;
    }
    if (file->segments.count > MAX_SEGMENTS)
        return ENOEXEC;
    if (!mend_injected_segment(file))
        return ENOMEM;
    const void *id;
    ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (id_size > 0)
        file->build_id = build_id_from(id, (size_t)id_size);
    return 0;
}

// Completes `draft` into a file, or releases what it holds. libelf's error codes are private, so
// errno, cleared before the draft was begun, tells a lack of memory from a file that lacks
// something.
static int finish_opening(struct elf_file draft, const char *path, struct elf_file **file)
{
    *file = malloc(sizeof **file);
    if (!*file) {
        elf_end(draft.elf);
        free(draft.image);
        return ENOMEM;
    }
    **file = draft;
    (*file)->path = strdup(path);
    int code = (*file)->path ? read_headers(*file) : ENOMEM;
    if (errno == ENOMEM)
        code = ENOMEM;
    if (code) {
        elf_file_close(*file);
        *file = NULL;
    }
    return code;
}

static int read_small_file(int fd, struct elf_file *draft)
{
    size_t size = (size_t)draft->status.st_size;
    if (size < EI_NIDENT) // as /proc's files claim to be, where a read can block or have effects
        return ENOEXEC;
    void *image = malloc(size);
    if (!image)
        return ENOMEM;
    ssize_t got = read(fd, image, size);
    if (got < 0) {
        int code = errno;
        free(image);
        return code;
    }
    draft->image = image;
    draft->elf = elf_memory(draft->image, (size_t)got);
    return 0;
}

// What is not ELF may be any size, and is not to cost address space.
static int map_file(int fd, struct elf_file *draft)
{
    char magic[SELFMAG];
    if (pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return errno ? errno : ENOEXEC;
    draft->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_mapped = !errno; // else the next call reads the file
    if (!draft->elf || (elf_cntl(draft->elf, ELF_C_FDREAD) == 0 &&
                        (!is_mapped || elf_mapping_pin_end(draft->elf))))
        return 0;
    int code = errno ? errno : EIO;
    elf_end(draft->elf);
    return code;
}

int elf_file_open(const char *path, struct elf_file **file)
{
    struct elf_file draft = {0};
    int fd;
    *file = NULL;
    int code = file_open_regular(path, &fd, &draft.status);
    if (code)
        return code;
    errno = 0;
    code =
        draft.status.st_size < MIN_MAPPED_SIZE ? read_small_file(fd, &draft) : map_file(fd, &draft);
    close(fd);
    return code ? code : finish_opening(draft, path, file);
}

int elf_file_from_image(const char *path, void *image, size_t size, struct elf_file **file)
{
    errno = 0;
    return finish_opening((struct elf_file){.elf = elf_memory(image, size), .image = image}, path,
                          file);
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    vector_free(&file->segments);
    free(file->image);
    free(file->path);
    free(file);
}

bool elf_file_is_go(const struct elf_file *file)
{
    GElf_Shdr header;
    return elf_file_section(file, ".go.buildinfo", &header) ||
           elf_file_section(file, ".gopclntab", &header);
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) < 0)
        return "";
    const char *name = elf_strptr(file->elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            strcmp(elf_file_section_name(file, header), name) == 0)
            return section;
    return NULL;
}

static struct cursor cursor_in(const struct elf_file *file, const void *bytes, size_t size)
{
    bool big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    return cursor_over(bytes ? bytes : "", bytes ? size : 0, big_endian != HOST_IS_BIG_ENDIAN);
}

struct cursor elf_file_bytes(const struct elf_file *file)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    return cursor_in(file, bytes, size);
}

struct cursor elf_section_bytes(const struct elf_file *file, Elf_Scn *section)
{
    const Elf_Data *data = elf_rawdata(section, NULL);
    return data ? cursor_in(file, data->d_buf, data->d_size) : cursor_in(file, NULL, 0);
}

bool elf_relocation_get(Elf_Data *relocations, uint32_t index, GElf_Rela *relocation)
{
    if (!relocations || index > INT_MAX)
        return false;
    if (relocations->d_type == ELF_T_RELA)
        return gelf_getrela(relocations, (int)index, relocation);
    GElf_Rel plain;
    if (!gelf_getrel(relocations, (int)index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

bool elf_file_symbol_list(const struct elf_file *file, uint32_t type, struct elf_symbol_list *list)
{
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    do
        section = elf_nextscn(file->elf, section);
    while (gelf_getshdr(section, &header) && header.sh_type != type);
    Elf_Data *entries = elf_getdata(section, NULL);
    if (!entries || entries->d_type != ELF_T_SYM)
        return false;
    Elf_Data *names = elf_getdata(elf_getscn(file->elf, header.sh_link), NULL);
    if (!names || !names->d_buf || !names->d_size || ((char *)names->d_buf)[names->d_size - 1])
        return false;
    size_t count = entries->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
    *list = (struct elf_symbol_list){entries, count, names->d_buf, names->d_size};
    return count > 1;
}

const char *elf_symbol_list_get(const struct elf_symbol_list *list, size_t index, GElf_Sym *entry)
{
    if (index >= list->count || !gelf_getsym(list->entries, (int)index, entry))
        return NULL;
    return entry->st_name && entry->st_name < list->names_size ? list->names + entry->st_name
                                                               : NULL;
}

bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    vector_each (segment, &file->segments) {
        if (offset >= segment->offset && offset - segment->offset < segment->file_size) {
            *address = segment->address + (offset - segment->offset);
            return true;
        }
    }
    return false;
}

bool elf_file_offset_of(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
    vector_each (segment, &file->segments) {
        if (address >= segment->address && address - segment->address < segment->memory_size) {
            *offset = segment->offset + (address - segment->address);
            return true;
        }
    }
    return false;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    GElf_Shdr header;
    return file && (elf_file_section(file, ".debug_info", &header) ||
                    elf_file_section(file, ".zdebug_info", &header));
}

// libdw passes over the members of section groups. A second call undoes the first.
static void toggle_all_but_frames(const struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED) ||
            strcmp(elf_file_section_name(file, &header), ".debug_frame") == 0)
            continue;
        header.sh_flags ^= SHF_GROUP;
        gelf_update_shdr(section, &header);
    }
}

struct Dwarf *elf_file_frame_dwarf(struct elf_file *file)
{
    toggle_all_but_frames(file);
    if (!file->dwarf)
        file->dwarf = dwarf_guard_adopt(dwarf_begin_elf(file->elf, DWARF_C_READ, NULL));
    toggle_all_but_frames(file);
    return file->dwarf;
}
