#include "symbols/dwarf/folded_code.h"

#include "symbols/demangle.h"
#include "symbols/settle.h"

#include <dwarf.h>

enum likeness {
    UNLIKE,
    ALIKE_OUTSIDE_BRACKETS,
    SAME,
};

// DWARF and the demangler spell template arguments, parameters and lambdas differently.
static const char *skip_brackets(const char *name)
{
    for (int depth = 0; *name && (depth || strchr("<({[", *name)); name++)
        depth += (strchr("<({[", *name) != NULL) - (strchr(">)}]", *name) != NULL);
    return name;
}

static enum likeness likeness_of(const char *name, const char *linkage_name,
                                 const char *scoped_name, struct text *scratch)
{
    // A part or a clone has a suffix, such as .cold or .isra.0.
    size_t length = linkage_name ? strlen(linkage_name) : 0;
    if (length && strncmp(name, linkage_name, length) == 0 &&
        (!name[length] || name[length] == '.' || name[length] == '@'))
        return SAME;
    if (!scoped_name)
        return UNLIKE;
    text_clear(scratch);
    if (!demangle(name, scratch))
        return UNLIKE;
    const char *a = text_string(scratch), *b = scoped_name;
    if (strcmp(a, b) == 0)
        return SAME;
    while (a = skip_brackets(a), b = skip_brackets(b), *a && *a == *b)
        a++, b++;
    return *a == *b ? ALIKE_OUTSIDE_BRACKETS : UNLIKE;
}

static bool share_a_word(const char *a, const char *b)
{
    for (size_t length; *a; a += length + (a[length] != '\0')) {
        length = strcspn(a, "_.@0123456789");
        if (length > 2 && memmem(b, strlen(b), a, length))
            return true;
    }
    return false;
}

static bool unit_defines(Dwarf_Die *function, const char *name)
{
    Dwarf_Die entry;
    void *last = NULL; // damaged links between siblings could lead back
    int status = dwarf_child(dwarf_diecu(function, &entry, NULL, NULL), &entry);
    for (; status == 0 && entry.addr > last; status = dwarf_siblingof(&entry, &entry)) {
        last = entry.addr;
        if (dwarf_tag(&entry) == DW_TAG_subprogram && !dwarf_hasattr(&entry, DW_AT_declaration) &&
            likeness_of(name, dwarf_diename(&entry), NULL, NULL) == SAME)
            return true;
    }
    return false;
}

// A C library defines `__libc_malloc`, and `malloc` as an alias: one function, not two. To be sure,
// all units would have to be read.
static bool is_public_alias(const char *usual, const char *name, Dwarf_Die *function)
{
    return *name == '_' && !is_mangled(name) && share_a_word(name, usual) &&
           !unit_defines(function, usual);
}

const char *folded_code_name(const struct symbol_table *table, const struct symbol *symbol,
                             const char *usual, const struct folded_function *function,
                             struct text *scratch)
{
    const char *linkage_name = function->linkage_name, *scoped_name = function->scoped_name;
    // An asm label, as glibc's `__GI__exit` for `_exit`, renames one function.
    if (linkage_name && !is_mangled(linkage_name) &&
        likeness_of(usual, dwarf_diename(function->entry), NULL, NULL) == SAME)
        return usual;
    const char *best = usual;
    enum likeness most = likeness_of(usual, linkage_name, scoped_name, scratch);
    size_t place = 0;
    for (const char *name; most != SAME && (name = symbol_table_alias(table, symbol, &place));) {
        enum likeness likeness = likeness_of(name, linkage_name, scoped_name, scratch);
        if (likeness > most) {
            most = likeness;
            best = name;
        }
    }
    return best == usual || is_public_alias(usual, best, function->entry) ? usual : best;
}

// In lines after the definition; UINT32_MAX for a row before it or in another file.
static uint32_t distance(struct source_units *units, struct source_unit *unit,
                         const struct line_row *row, const char *file, uint32_t line)
{
    const char *path = row->line < line ? NULL : source_units_path(units, unit->header, row->file);
    return path && strcmp(path, file) == 0 ? row->line - line : UINT32_MAX;
}

// A function's lines come soonest after its definition. Its first row decides against a function
// into which it is inlined; the others tell for a cold part, which may start in inlined code.
const struct line_sequence *folded_code_lines(struct source_units *units, struct source_unit *unit,
                                              struct line_sequence *sequence, const char *file,
                                              uint32_t line)
{
    if (!sequence->twin || !file)
        return sequence;
    if (sequence->chosen)
        return sequence->chosen;
    uint64_t least = UINT64_MAX;
    for (const struct line_sequence *twin = sequence; twin; twin = twin->twin) {
        uint32_t first = distance(units, unit, &twin->opening, file, line), nearest = first;
        for (size_t i = 0; i < twin->count; i++)
            nearest = (uint32_t)min_u64(
                nearest,
                distance(units, unit, &unit->lines.rows.items[twin->first + i], file, line));
        uint64_t score = (uint64_t)nearest << 32 | first;
        if (score <= least) {
            least = score;
            sequence->chosen = twin;
        }
    }
    return sequence->chosen;
}
