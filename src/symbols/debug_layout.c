// Addresses and sizes survive in every debug file. eu-strip keeps the offsets too. Otherwise the
// recording has the answer: the code's mapping is its segment rounded out to pages, and a segment
// lies at the same place within a page in the file as in memory.
#include "symbols/debug_layout.h"

enum {
    SMALLEST_PAGE = 4096
};

// NULL unless there is exactly one.
static const struct elf_segment *only_code_segment(const struct elf_file *debug)
{
    const struct elf_segment *code = NULL;
    vector_each (segment, &debug->segments) {
        if (segment->executable && code)
            return NULL;
        if (segment->executable)
            code = segment;
    }
    return code;
}

static bool find_offset(const struct elf_file *debug, const struct elf_segment *code,
                        const struct binary_request *request, uint64_t *offset)
{
    // The first segment holds the file's header, and its mapping may span the whole file.
    const struct elf_segment *first = debug->segments.items;
    if (code == first && code->address % SMALLEST_PAGE == 0 && request->code_size &&
        request->code_offset == 0) {
        *offset = 0;
        return true;
    }
    if (request->code_size < code->memory_size)
        return false;
    uint64_t lowest = max_u64(request->code_offset, code == first ? 0 : first->memory_size);
    uint64_t highest = add_saturating(request->code_offset, request->code_size - code->memory_size);
    *offset = lowest + (code->address - lowest) % SMALLEST_PAGE;
    return *offset <= highest && highest - *offset < SMALLEST_PAGE;
}

bool debug_layout_recover(struct elf_file *debug, const struct binary_request *request)
{
    const struct elf_segment *code = only_code_segment(debug);
    if (code && code->file_size == code->memory_size)
        return true; // it claims bytes that this file lacks, so it was copied as it was
    uint64_t offset;
    bool found = code && find_offset(debug, code, request, &offset);
    if (found)
        debug->segments.items[0] =
            (struct elf_segment){code->address, offset, code->memory_size, code->memory_size, true};
    debug->segments.count = found;
    return found;
}
