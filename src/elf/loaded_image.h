// A program's data by link-time address, with its pointers as the dynamic linker would fill them in
// if it loaded the file at those addresses. lld leaves them zero in a position-independent file.
#pragma once

#include "base/containers/hash_table.h"
#include "elf/elf_file.h"

struct loaded_image {
    const struct elf_file *file;
    size_t word_size;
    struct hash_table relocated; // from a pointer's address to its value
};

// Borrows the file. False when memory runs out; deinit the image either way.
bool loaded_image_init(struct loaded_image *image, const struct elf_file *file);
void loaded_image_deinit(struct loaded_image *image);

// A number of `size` bytes, or 0 if the file has none there.
uint64_t loaded_image_read(const struct loaded_image *image, uint64_t address, size_t size);

// The word at `index` in an array of words.
uint64_t loaded_image_word(const struct loaded_image *image, uint64_t array, uint64_t index);

// The file's bytes from a link-time address on, without relocations; overrun if it has none there.
struct cursor elf_bytes_at(const struct elf_file *file, uint64_t address);
