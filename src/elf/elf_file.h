// An open ELF file of any class and byte order. It holds no file descriptor, so that thousands can
// be open. One thread at a time may use it: libelf and libdw fill their tables lazily.
#pragma once

#include "base/build_id.h"
#include "base/containers/vector.h"
#include "base/cursor.h"

#include <gelf.h>
#include <sys/stat.h>

// A PT_LOAD program header.
struct elf_segment {
    uint64_t address, offset, file_size, memory_size;
    bool executable;
};

struct elf_file {
    Elf *elf;
    char *path;
    struct stat status;
    GElf_Ehdr header;
    struct build_id build_id;
    VECTOR(struct elf_segment) segments;
    void *image;         // the bytes, where we unpacked them ourselves
    struct Dwarf *dwarf; // see elf_file_frame_dwarf
};

// These return 0, ENOEXEC for what is not ELF, ENOMEM, or what file_open_regular gives.
int elf_file_open(const char *path, struct elf_file **file);
// Takes over `image`, from malloc, even on failure. `path` is for messages.
int elf_file_from_image(const char *path, void *image, size_t size, struct elf_file **file);
void elf_file_close(struct elf_file *file);

// NULL if there is no such section, or it has no bytes in this file, as in a debug file.
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
// "" if it has none.
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);

bool elf_file_is_go(const struct elf_file *file);

// Cursors in the file's byte order, empty for a NULL or unreadable section.
struct cursor elf_file_bytes(const struct elf_file *file);
struct cursor elf_section_bytes(const struct elf_file *file, Elf_Scn *section);

// An entry of a RELA section, or of a REL one with addend 0. False past the end, or for NULL.
bool elf_relocation_get(Elf_Data *relocations, uint32_t index, GElf_Rela *relocation);

// A .symtab or a .dynsym, borrowed from its file.
struct elf_symbol_list {
    Elf_Data *entries;
    size_t count;
    const char *names; // ends in a NUL
    size_t names_size;
};

// False if the file has no readable list of this type with more than the null entry.
bool elf_file_symbol_list(const struct elf_file *file, uint32_t type, struct elf_symbol_list *list);
// Fills `entry` and returns its name; NULL if there is no such entry, or it has no name.
const char *elf_symbol_list_get(const struct elf_symbol_list *list, size_t index, GElf_Sym *entry);

// Between file offsets, in which symbols are kept, and the link-time addresses that DWARF uses.
// False if no segment covers the place. Use the file that ran: a debug file's offsets are void.
bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address);
bool elf_file_offset_of(const struct elf_file *file, uint64_t address, uint64_t *offset);

// False for NULL too.
bool elf_file_has_dwarf(const struct elf_file *file);

// The file's DWARF, of which only .debug_frame is inflated. It is opened on first use and borrowed
// until the file is closed; NULL if libdw can read none. Use it under dwarf_guard_run.
struct Dwarf *elf_file_frame_dwarf(struct elf_file *file);
