#include "symbols/kernel/kernel_identity.h"

#include <string.h>

void kernel_landmarks_note(struct kernel_landmarks *landmarks, const char *name, uint64_t address)
{
    if (name[0] != '_' || name[1] == '_')
        return;
    if (strcmp(name, "_text") == 0)
        landmarks->text = address;
    else if (strcmp(name, "_stext") == 0)
        landmarks->stext = address;
    else if (strcmp(name, "_etext") == 0)
        landmarks->etext = address;
    else if (strcmp(name, "_edata") == 0)
        landmarks->edata = address;
}

static uint64_t reference_in(const struct recorded_kernel *recorded,
                             const struct kernel_landmarks *landmarks)
{
    return recorded->refers_to_stext ? landmarks->stext : landmarks->text;
}

bool recorded_kernel_shift(const struct recorded_kernel *recorded,
                           const struct kernel_landmarks *landmarks, uint64_t *shift)
{
    uint64_t listed = reference_in(recorded, landmarks);
    *shift = recorded->reference && listed ? recorded->reference - listed : 0;
    return listed || !recorded->reference;
}

bool recorded_kernel_has_size_of(const struct recorded_kernel *recorded,
                                 const struct kernel_landmarks *landmarks)
{
    // perf 6.1 ends the kernel's map at _etext. Later versions prefer _edata.
    uint64_t end = add_saturating(reference_in(recorded, landmarks), recorded->text_size);
    return recorded->text_size && (end == landmarks->etext || end == landmarks->edata);
}

const char *recorded_kernel_mismatch(const struct recorded_kernel *recorded,
                                     const struct kernel_landmarks *landmarks)
{
    uint64_t listed = reference_in(recorded, landmarks);
    if (!recorded->reference || !listed)
        return NULL;
    if (recorded->text_size && landmarks->etext &&
        !recorded_kernel_has_size_of(recorded, landmarks))
        return "the size of its text is not the recorded one";
    // KASLR moves a kernel by whole pages, and not between 32-bit and 64-bit addresses.
    if ((recorded->reference - listed) % KERNEL_PAGE_SIZE ||
        (recorded->reference > UINT32_MAX) != (listed > UINT32_MAX))
        return "its text starts where the recorded kernel's cannot have";
    return NULL;
}
