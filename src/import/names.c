#include "import/names.h"

#include "base/containers/hash.h"
#include "base/file.h"
#include "symbols/demangle.h"
#include "symbols/kernel/module_list.h"

#include <fnmatch.h>

#define KERNEL_NAME "[kernel.kallsyms]"
#define TRUNCATED_NAME "[truncated]"

// What perf's name for a DSO tells of it. The first match holds.
static const struct dso_form {
    const char *pattern, *kind, *code;
    const char *stable_name;
    bool needs_kernel_address;
} dso_forms[] = {
    {"\\[kernel.kallsyms]*", "kernel", "kernel", KERNEL_NAME, false},
    {"\\[guest.kernel*", "kernel", "kernel", "[guest.kernel.kallsyms]", false},
    {"vmlinux", "kernel", "kernel", KERNEL_NAME, false},
    {"vmlinux[-.]*", "kernel", "kernel", KERNEL_NAME, false},
    {"kcore", "kernel", "kernel", KERNEL_NAME, true},
    {"*.ko", "module", "kernel", NULL, false},
    {"*.ko.[gxz][zs]*", "module", "kernel", NULL, false},
    {"bpf_*", "kernel_symbol", "kernel", NULL, true},
    {"perf-[0-9]*.map", "jit", "jit", "[JIT]", false},
    {"\\[JIT]*", "jit", "jit", "[JIT]", false},
    {"jitted-*-*.so", "file", "jit", "[JIT]", false},
    {"\\[v[ds][sy][os]*]", "file", "user", NULL, false}, // [vdso] and [vsyscall]
    {"\\[*]", "module", "kernel", NULL, true},
    {"\\[*]", "memory", "user", NULL, false},
    {"*", "file", "user", NULL, false},
};

static bool is_kernel_address(uint64_t address)
{
    return address >= 0xff00000000000000 && address != UINT64_MAX;
}

static bool means_unknown(const char *name)
{
    return !name || !*name || strcmp(name, "[unknown]") == 0 || strcmp(name, "unknown") == 0;
}

void names_init(struct import_names *names)
{
    names->dso_keys.width = 2;
    names->symbol_keys.width = 3;
}

void names_deinit(struct import_names *names)
{
    tuple_table_deinit(&names->dso_keys);
    tuple_table_deinit(&names->symbol_keys);
    vector_free(&names->dso_ids);
    vector_free(&names->symbol_ids);
    text_deinit(&names->scratch);
    arena_deinit(&names->strings);
}

const char *names_keep(struct import_names *names, struct cursor text)
{
    text_clear(&names->scratch);
    text_append(&names->scratch, text.at, cursor_left(&text));
    const char *kept =
        string_pool_intern(&names->profile->names.strings, text_string(&names->scratch));
    if (kept && !names->scratch.failed)
        return kept;
    return null_for_no_memory(names->err);
}

static uint32_t add_dso(struct import_names *names, const char *path, const char *build_id,
                        uint64_t address)
{
    const char *name = *path == '[' ? path : path_base_name(path);
    const struct dso_form *form = dso_forms;
    while (fnmatch(form->pattern, name, 0) != 0 ||
           (form->needs_kernel_address && !is_kernel_address(address)))
        form++;
    if (strcmp(form->kind, "kernel") == 0)
        name = form->stable_name;
    else if (strcmp(form->kind, "module") == 0)
        name = module_name_of(path, &names->strings);
    else if (strcmp(form->kind, "jit") == 0 && *name != '[')
        name = arena_format(&names->strings, "[JIT] tid %ld",
                            strtol(name + strlen("perf-"), NULL, 10));
    if (!name)
        return fail_no_memory(names->err);
    struct dso_description dso = {.machine_id = HOST_ID,
                                  .short_name = name,
                                  .long_name = path,
                                  .build_id = build_id,
                                  .symbol_source = "the imported profile",
                                  .kind = form->kind,
                                  .stable_name = form->stable_name ? form->stable_name : name,
                                  .code = form->code,
                                  .scope = ""};
    return profile_dso(&names->profile->names, &dso, 0, names->err);
}

bool names_dso(struct import_names *names, struct cursor path, const char *build_id,
               uint64_t address, uint32_t *id)
{
    drop_end(&path, " (deleted)");
    const char *kept = names_keep(names, path);
    *id = 0;
    if (means_unknown(kept))
        return kept;
    uint32_t number =
        tuple_number(&names->dso_keys, (uint64_t[]){(uintptr_t)kept, (uintptr_t)build_id});
    if (!number || (number > names->dso_ids.count && !vector_push(&names->dso_ids, 0)))
        return fail_no_memory(names->err);
    uint32_t *known = &names->dso_ids.items[number - 1];
    if (!*known)
        *known = add_dso(names, kept, build_id ? build_id : "", address);
    return (*id = *known);
}

static const char *kind_of(const struct named_frame *named)
{
    if (!named->dso_id && strcmp(named->name, TRUNCATED_NAME) == 0)
        return "truncated";
    if (!named->dso_id && strcmp(named->name, "[skipped]") == 0)
        return "skipped";
    return named->is_inlined ? "inlined" : "function";
}

static uint32_t add_symbol(struct import_names *names, const struct named_frame *named)
{
    struct symbol_description symbol = {
        .dso_id = named->dso_id, .name = "unknown", .kind = "unnamed", .file = ""};
    text_clear(&names->scratch);
    if (means_unknown(named->name)) {
        symbol.start = symbol.end = (int64_t)named->address;
    } else {
        bool was_mangled = names->demangles && demangle(named->name, &names->scratch);
        symbol.name = was_mangled ? text_string(&names->scratch) : named->name;
        symbol.linkage_name = was_mangled ? named->name : named->linkage_name;
        symbol.kind = kind_of(named);
        symbol.start_line = named->start_line;
    }
    return names->scratch.failed ? fail_no_memory(names->err)
                                 : profile_symbol(&names->profile->names, &symbol, 0, names->err);
}

static uint32_t find_symbol(struct import_names *names, const struct named_frame *named,
                            bool has_name)
{
    uint64_t key[] = {pack_u32(named->dso_id, 2 * has_name + named->is_inlined),
                      has_name ? (uintptr_t)named->name : named->address,
                      (uintptr_t)named->linkage_name};
    uint32_t number = tuple_number(&names->symbol_keys, key);
    if (!number || (number > names->symbol_ids.count && !vector_push(&names->symbol_ids, 0)))
        return fail_no_memory(names->err);
    uint32_t *known = &names->symbol_ids.items[number - 1];
    return *known ? *known : (*known = add_symbol(names, named));
}

uint64_t names_identity(const struct named_frame *named)
{
    bool needs_address = means_unknown(named->name) || !named->dso_id;
    uint64_t parts[] = {(uintptr_t)named->name, named->dso_id, needs_address ? named->address : 0};
    return hash_bytes(parts, sizeof parts, 0);
}

uint32_t names_frame(struct import_names *names, const struct named_frame *named)
{
    struct frame frame = {
        .file = named->file,
        .line = named->line,
        .inlined_into = named->is_inlined,
        .in_kernel = named->dso_id ? strcmp(names->profile->names.dsos.items[named->dso_id].code,
                                            "kernel") == 0
                                   : is_kernel_address(named->address)};
    names->has_lines |= named->line != 0;
    names->has_inlines |= named->is_inlined;
    bool has_name = !means_unknown(named->name);
    if (!has_name && !named->dso_id)
        frame.ip = named->address;
    else if (!(frame.symbol_id = find_symbol(names, named, has_name)))
        return 0;
    return profile_frame(names->profile, frame, names->err);
}

uint32_t names_truncated(struct import_names *names)
{
    struct named_frame named = {.name = names_keep(names, over_string(TRUNCATED_NAME))};
    return named.name ? names_frame(names, &named) : 0;
}
