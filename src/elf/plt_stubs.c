// Linkers disagree on the size of a PLT's header and entries, on their order and on sh_entsize, so
// none of those is relied on: a stub is sought at every aligned place. A false match is harmless,
// since no relocation fills the slot that it seems to use.
#include "elf/plt_stubs.h"

#include "base/cursor.h"

enum {
    X86_STUB_SIZE = 16, // the short ones are cut by their successors
    X86_RETPOLINE_STUB_SIZE = 32,
};

struct plt_context {
    Elf_Data *jump_relocations; // .rela.plt or .rel.plt; may be NULL
    uint64_t got;               // what %ebx holds in an i386 stub
};

// `code` is little-endian and lies at stub->start. Sets the stub's end and slot.
typedef bool stub_decoder(const struct plt_context *context, struct cursor code,
                          struct plt_stub *stub);

static bool skip_bytes(struct cursor *code, const char *bytes)
{
    size_t size = strlen(bytes);
    return cursor_left(code) >= size && memcmp(code->at, bytes, size) == 0 &&
           cursor_take(code, size);
}

// Reads an instruction of one word if it is `wanted` in the bits of `mask`; else gives 0.
static uint32_t take_word(struct cursor *code, uint32_t mask, uint32_t wanted)
{
    struct cursor after = *code;
    uint32_t word = cursor_u32(&after);
    if ((word & mask) != wanted)
        return 0;
    *code = after;
    return word;
}

static bool skip_word(struct cursor *code, uint32_t wanted)
{
    return take_word(code, UINT32_MAX, wanted);
}

static uint64_t address_at(const struct cursor *code, const unsigned char *first,
                           const struct plt_stub *stub)
{
    return stub->start + (uint64_t)(code->at - first);
}

// With IBT a stub has a second half, which hands its relocation's number to the dynamic linker.
static bool slot_of_relocation(const struct plt_context *context, uint32_t index, uint64_t *slot)
{
    GElf_Rela relocation;
    if (!elf_relocation_get(context->jump_relocations, index, &relocation))
        return false;
    *slot = relocation.r_offset;
    return true;
}

static bool decode_x86_64(const struct plt_context *context, struct cursor code,
                          struct plt_stub *stub)
{
    const unsigned char *first = code.at;
    stub->end = stub->start + X86_STUB_SIZE;
    if (skip_bytes(&code, "\xf3\x0f\x1e\xfa") && skip_bytes(&code, "\x68")) // endbr64; push
        return slot_of_relocation(context, cursor_u32(&code), &stub->slot);
    if (skip_bytes(&code, "\x41\xbb")) // mold: mov $index, %r11d
        cursor_u32(&code);
    skip_bytes(&code, "\xf2");             // bnd
    if (skip_bytes(&code, "\x4c\x8b\x1d")) // mov slot(%rip), %r11
        stub->end = stub->start + X86_RETPOLINE_STUB_SIZE;
    else if (!skip_bytes(&code, "\xff\x25")) // jmp *slot(%rip)
        return false;
    int32_t distance = (int32_t)cursor_u32(&code);
    stub->slot = address_at(&code, first, stub) + distance;
    return !code.overrun;
}

static bool decode_i386(const struct plt_context *context, struct cursor code,
                        struct plt_stub *stub)
{
    stub->end = stub->start + X86_STUB_SIZE;
    bool branch_target = skip_bytes(&code, "\xf3\x0f\x1e\xfb");                    // endbr32
    if (branch_target && (skip_bytes(&code, "\x68") || skip_bytes(&code, "\xb9"))) // push, or mov
        return slot_of_relocation(context, cursor_u32(&code) / sizeof(Elf32_Rel), &stub->slot);
    if (skip_bytes(&code, "\xff\xa3")) // jmp *slot(%ebx)
        stub->slot = (uint32_t)(context->got + cursor_u32(&code));
    else if (skip_bytes(&code, "\xff\x25")) // jmp *slot
        stub->slot = cursor_u32(&code);
    else
        return false;
    return !code.overrun;
}

static bool decode_arm64(const struct plt_context *context, struct cursor code,
                         struct plt_stub *stub)
{
    (void)context;
    const unsigned char *first = code.at;
    skip_word(&code, 0xd503245f); // bti c
    uint64_t page = address_at(&code, first, stub) & ~(uint64_t)0xfff;
    uint32_t adrp = take_word(&code, 0x9f00001f, 0x90000010); // adrp x16, slot
    uint32_t load = take_word(&code, 0xffc003ff, 0xf9400211); // ldr x17, [x16, #slot]
    take_word(&code, 0xffc003ff, 0x91000210);                 // add x16, x16, #slot
    skip_word(&code, 0xd503219f);                             // autia1716
    if (!adrp || !load || !skip_word(&code, 0xd61f0220))      // br x17
        return false;
    int64_t pages = (adrp >> 29 & 3) | (adrp >> 5 & 0x7ffff) << 2;
    pages -= pages & 0x100000 ? 0x200000 : 0;
    stub->slot = page + pages * 0x1000 + (load >> 10 & 0xfff) * 8;
    stub->end = address_at(&code, first, stub);
    return true;
}

static uint32_t arm_immediate(uint32_t instruction)
{
    uint32_t value = instruction & 0xff, rotation = (instruction >> 8 & 0xf) * 2;
    return value >> rotation | value << (-rotation & 31);
}

static bool decode_arm(const struct plt_context *context, struct cursor code, struct plt_stub *stub)
{
    (void)context;
    const unsigned char *first = code.at;
    take_word(&code, 0xffff, 0x4778);                             // for Thumb callers: bx pc
    uint32_t slot = (uint32_t)address_at(&code, first, stub) + 8; // what pc reads as
    uint32_t word = take_word(&code, 0xfffff000, 0xe28fc000);     // add ip, pc, #slot
    if (word) {
        for (int i = 0; word && i < 3; i++) {
            slot += arm_immediate(word);
            word = take_word(&code, 0xfffff000, 0xe28cc000); // add ip, ip, #slot
        }
        word = take_word(&code, 0xfffff000, 0xe5bcf000); // ldr pc, [ip, #slot]!
        slot += word & 0xfff;
    } else if (skip_word(&code, 0xe59fc004) && skip_word(&code, 0xe08cc00f)) {
        // ldr ip, distance; add ip, ip, pc; ldr pc, [ip]; distance
        word = skip_word(&code, 0xe59cf000);
        slot += 4 + cursor_u32(&code);
    }
    stub->slot = slot;
    stub->end = address_at(&code, first, stub);
    return word && !code.overrun;
}

static const struct plt_form {
    unsigned machine;
    unsigned step;
    bool sized; // the decoder's end is exact
    stub_decoder *decode;
} plt_forms[] = {
    {EM_X86_64, 8, false, decode_x86_64},
    {EM_386, 8, false, decode_i386},
    {EM_AARCH64, 4, true, decode_arm64},
    {EM_ARM, 4, true, decode_arm},
};

static bool push_stub(struct plt_stubs *stubs, struct plt_stub stub)
{
    if (!vector_push(&stubs->list, stub))
        return false;
    struct plt_stub *pushed = &stubs->list.items[stubs->list.count - 1];
    if (stubs->list.count > 1 && pushed[-1].start < stub.start)
        pushed[-1].end = min_u64(pushed[-1].end, stub.start);
    return true;
}

static bool scan_section(struct plt_stubs *stubs, const struct plt_form *form,
                         const struct plt_context *context, uint64_t address, struct cursor code)
{
    for (uint64_t end = address + cursor_left(&code), step; cursor_left(&code); address += step) {
        struct plt_stub stub = {.start = address};
        step = form->step;
        if (form->decode(context, code, &stub)) {
            step = form->sized ? stub.end - stub.start : step;
            stub.end = min_u64(stub.end, end);
            if (!push_stub(stubs, stub))
                return false;
        }
        cursor_take(&code, step);
    }
    return true;
}

// mold points %ebx at .got; the others point it at .got.plt, where there is one.
static uint64_t i386_got(const struct elf_file *file)
{
    GElf_Shdr header;
    struct cursor comment = elf_section_bytes(file, elf_file_section(file, ".comment", &header));
    bool mold = memmem(comment.at, cursor_left(&comment), "mold ", 5);
    bool found = (!mold && elf_file_section(file, ".got.plt", &header)) ||
                 elf_file_section(file, ".got", &header);
    return found ? header.sh_addr : 0;
}

bool plt_stubs_find(struct plt_stubs *stubs, const struct elf_file *file)
{
    const struct plt_form *form = plt_forms;
    while (form->machine != file->header.e_machine)
        if (++form == plt_forms + COUNT_OF(plt_forms))
            return true;
    GElf_Shdr header;
    bool i386_file = form->machine == EM_386;
    Elf_Scn *relocations = elf_file_section(file, i386_file ? ".rel.plt" : ".rela.plt", &header);
    struct plt_context context = {elf_getdata(relocations, NULL), i386_file ? i386_got(file) : 0};
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Elf_Scn *section = elf_file_section(file, names[i], &header);
        struct cursor code = elf_section_bytes(file, section);
        code.swap = HOST_IS_BIG_ENDIAN;
        if (section && !scan_section(stubs, form, &context, header.sh_addr, code))
            return false;
    }
    return true;
}
