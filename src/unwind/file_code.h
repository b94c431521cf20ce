// The code of one binary, for all processes: its functions' bounds, and what those of an x86 file
// call. Each answer depends on the file alone, and the dear ones are kept. Places are file offsets.
// Running out of memory is left in the finder, and the answers are then empty.
#pragma once

#include "disassemble/x86_step.h"
#include "elf/elf_references.h"
#include "unwind/rule_finder.h"

enum target_kind {
    TARGET_UNKNOWN,
    TARGET_CODE,
    TARGET_RESOLVER, // of an IFUNC: the code returns the function
    TARGET_IMPORT,
};

// Where a call or a jump leads.
struct target {
    uint64_t offset;
    const char *name; // TARGET_IMPORT's
    enum target_kind kind;
};

struct code_link {
    uint64_t site;        // the end of the instruction
    uint64_t first;       // where it leads at once, as to a PLT stub; 0 if through the GOT
    struct target target; // past any stub
    enum flow flow;       // FLOW_ON where it only takes the address
};

static inline bool code_link_is_jump(const struct code_link *link)
{
    return link->flow == FLOW_JUMP || link->flow == FLOW_BRANCH;
}

struct outline {
    uint64_t start, end;
    uint64_t framed_from; // the end of the first instruction that sets up a frame, or 0
    bool has_return, has_computed_jump, restores_frame;
    size_t link_count;
    struct code_link links[]; // those that lead out of the function, and its calls of itself
};

struct file_code {
    struct rule_finder *finder;
    struct file_rules *rules;
    const struct binary *binary;
    const struct elf_file *file;
    const struct cpu *cpu; // NULL if it is not unwound
    bool is_x86, is_go;
    GElf_Shdr got, plt_got;

    struct arena memory;
    struct hash_table outlines; // by start
    VECTOR(struct code_link) links;

    bool has_references, has_arguments, has_main;
    uint64_t main;
    struct elf_references references;
    struct elf_symbol_list dynamic_symbols;
    struct cursor gnu_hash;      // for those; empty if they must be searched one by one
    struct hash_table arguments; // by function: where its address becomes a third argument
};

// NULL for anything but a file whose code is at hand, and after an error. It loads the DSO.
struct file_code *file_code_of(struct rule_finder *finder, struct dso *dso);

const struct rule *file_code_rule(struct file_code *code, uint64_t offset);

// By the symbol, or else by the unwind entry. `end` is 0 if neither covers the offset.
struct entry_bounds file_code_function(struct file_code *code, uint64_t offset);

// The rest is for x86. This takes the instruction at `*offset`, and moves that on.
bool file_code_step(const struct file_code *code, uint64_t *offset, struct x86_step *step);

// Of the function at `offset`. NULL if its bounds are not known.
const struct outline *file_code_outline(struct file_code *code, uint64_t offset);

// The call that returns to `offset`.
struct code_link file_code_call_before(struct file_code *code, uint64_t offset);

// Each function that the file exports under a name in turn, then TARGET_UNKNOWN. `*last` starts as
// 0.
struct target file_code_next_export(struct file_code *code, const char *name, size_t *last);

// The end of the first five bytes in `caller` that would call `callee`, or 0. It decodes nothing.
uint64_t file_code_direct_call(const struct file_code *code, struct entry_bounds caller,
                               uint64_t callee);

// Where `main` starts, or 0.
uint64_t file_code_main(struct file_code *code);

// Whether the file hands the function at `start` to pthread_create.
bool file_code_starts_threads_at(struct file_code *code, uint64_t start);
