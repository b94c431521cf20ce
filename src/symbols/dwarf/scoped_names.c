// An entry does not point to its parent, so that is sought from the top of its unit. The children
// of each entry on the way are listed once, and bisected from then on.
#include "symbols/dwarf/scoped_names.h"

#include "symbols/demangle.h"

#include <dwarf.h>

enum {
    MAX_DEPTH = 64, // of scopes, and of references, which damage can make circular
    LANGUAGE_CPP_17 = 0x2a,
    LANGUAGE_CPP_20 = 0x2b,
};

static bool follow(Dwarf_Die *entry, unsigned reference)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (!dwarf_formref_die(dwarf_attr(entry, reference, &attribute), &target))
        return false;
    *entry = target;
    return true;
}

// Only the declaration lies within its scopes.
static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    for (int i = 0; i < MAX_DEPTH; i++)
        if (!follow(&entry, DW_AT_abstract_origin) && !follow(&entry, DW_AT_specification) &&
            !follow(&entry, DW_AT_signature))
            break;
    return entry;
}

struct family {
    void **children; // ascending
    size_t count;
};

static struct family family_of(struct scoped_names *names, Dwarf_Die *parent)
{
    uint64_t known = hash_table_number(&names->families, (uintptr_t)parent->addr);
    if (!known) {
        size_t first = names->children.count;
        Dwarf_Die child;
        void *last = parent->addr;
        for (int status = dwarf_child(parent, &child); status == 0 && child.addr > last;
             status = dwarf_siblingof(&child, &child))
            names->out_of_memory |= !vector_push(&names->children, last = child.addr);
        if (names->children.count == first)
            return (struct family){0};
        known = pack_u32((uint32_t)first, (uint32_t)(names->children.count - first));
        names->out_of_memory |=
            !hash_table_add_number(&names->families, (uintptr_t)parent->addr, known);
    }
    return (struct family){names->children.items + (known >> 32), (uint32_t)known};
}

// Steps to the child that is `entry`, or holds it.
static bool descend(struct scoped_names *names, Dwarf_Die *place, const Dwarf_Die *entry)
{
    struct family family = family_of(names, place);
    if (!family.count)
        return false;
    void **child = family.children;
    for (size_t count = family.count, half; (half = count / 2); count -= half)
        child += child[half] <= entry->addr ? half : 0;
    *place = (Dwarf_Die){.addr = *child, .cu = entry->cu};
    return true;
}

static bool is_class(int tag)
{
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

// The nearest namespace, class or function around the entry; false if it has none.
static bool find_scope(struct scoped_names *names, Dwarf_Die *entry, Dwarf_Die *scope)
{
    Dwarf_Die place;
    bool found = false;
    if (!dwarf_diecu(entry, &place, NULL, NULL))
        return false;
    for (int i = 0; i < MAX_DEPTH && descend(names, &place, entry); i++) {
        if (place.addr == entry->addr)
            return found;
        int tag = dwarf_tag(&place);
        if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || is_class(tag)) {
            *scope = place;
            found = true;
        }
    }
    return false;
}

// The compiler, not the programmer, wrote a closure's call operator.
static bool is_closure(struct scoped_names *names, Dwarf_Die *type)
{
    struct family family = family_of(names, type);
    for (size_t i = 0; i < family.count; i++) {
        Dwarf_Die member = {.addr = family.children[i], .cu = type->cu};
        const char *name = dwarf_diename(&member);
        if (name && has_prefix(name, "operator()") && dwarf_hasattr(&member, DW_AT_artificial))
            return true;
    }
    return false;
}

// In the words of the demangler, as far as DWARF allows.
static const char *own_name(struct scoped_names *names, Dwarf_Die *entry)
{
    const char *name = dwarf_diename(entry);
    if (name)
        return name;
    if (dwarf_tag(entry) == DW_TAG_namespace)
        return "(anonymous namespace)";
    return is_closure(names, entry) ? "{lambda}" : "{unnamed type}";
}

static bool append_demangled(Dwarf_Die *entry, struct text *name)
{
    Dwarf_Attribute attribute;
    const char *linkage_name = dwarf_formstring(dwarf_attr(entry, DW_AT_linkage_name, &attribute));
    return linkage_name && dwarf_tag(entry) == DW_TAG_subprogram && demangle(linkage_name, name);
}

static const char *full_name(struct scoped_names *names, Dwarf_Die entry, int depth)
{
    const char *known = hash_table_pointer(&names->names, (uintptr_t)entry.addr);
    if (known)
        return known;
    struct text name = {0};
    Dwarf_Die scope;
    if (!append_demangled(&entry, &name)) {
        const char *own = own_name(names, &entry); // libdw may not return while `name` has memory
        if (depth < MAX_DEPTH && find_scope(names, &entry, &scope)) {
            const char *outer = full_name(names, declaration_of(scope), depth + 1);
            text_format(&name, "%s::", outer ? outer : "");
        }
        text_append_string(&name, own);
    }
    char *kept = name.failed ? NULL : arena_copy_string(&names->strings, text_string(&name));
    names->out_of_memory |=
        !kept || !hash_table_add_pointer(&names->names, (uintptr_t)entry.addr, kept);
    text_deinit(&name);
    return kept;
}

// A unit that dwz has made of shared entries states no language, so the caller's counts then.
static bool is_cpp(Dwarf_Die *declaration, Dwarf_Die *call)
{
    Dwarf_Die unit;
    int language = dwarf_srclang(dwarf_diecu(declaration, &unit, NULL, NULL));
    if (language < 0)
        language = dwarf_srclang(dwarf_diecu(call, &unit, NULL, NULL));
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
           language == LANGUAGE_CPP_17 || language == LANGUAGE_CPP_20;
}

const char *scoped_names_find(struct scoped_names *names, Dwarf_Die *call)
{
    Dwarf_Die declaration = declaration_of(*call);
    return is_cpp(&declaration, call) && dwarf_hasattr(&declaration, DW_AT_name)
               ? full_name(names, declaration, 0)
               : NULL;
}

Dwarf_Die scoped_names_definer(struct scoped_names *names, Dwarf_Die call)
{
    if (dwarf_hasattr_integrate(&call, DW_AT_decl_line))
        return call;
    Dwarf_Die declaration = declaration_of(call), scope;
    return find_scope(names, &declaration, &scope) && is_class(dwarf_tag(&scope))
               ? declaration_of(scope)
               : call;
}

void scoped_names_deinit(struct scoped_names *names)
{
    hash_table_deinit(&names->names);
    hash_table_deinit(&names->families);
    vector_free(&names->children);
    arena_deinit(&names->strings);
}
