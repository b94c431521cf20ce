// The library that the kernel maps into every process. It has no file, but we have it mapped too.
#pragma once

#include "elf/elf_file.h"

// Whether a mapped path is "[vdso]" or its kin for other classes of task.
bool is_vdso_path(const char *path);

// Copies this process's vdso. Returns 0, ENOENT if it has none, or as elf_file_from_image.
int vdso_open_own(struct elf_file **file);

// Whether `vdso` is of the class that a task had, whose vdso is called `path` in its request.
bool vdso_is_of_class(const struct elf_file *vdso, const char *path);
