#include "naming/compiled_parts.h"

#include "naming/name_parts.h"

// Sets of linker names, each after its DSO's path.
struct known_names {
    struct string_pool chosen, packages;
    struct text key;
};

// NULL for a symbol that cannot have parts, or be one.
static const char *linker_name(const struct named_symbol *symbol)
{
    const struct function_name *function = &symbol->function;
    if (!function->name || function->is_inlined || function->has_copies)
        return NULL;
    return *function->linkage_name ? function->linkage_name : function->name;
}

static const char *key_of(struct known_names *known, const struct named_symbol *symbol,
                          size_t length)
{
    text_clear(&known->key);
    text_format(&known->key, "%s\n%.*s", symbol->dso_path, (int)length, linker_name(symbol));
    return text_string(&known->key);
}

// Go's `main.cold` is a function of the package that `main.main` shows.
static bool learn(struct known_names *known, const struct named_symbol *symbol, bool is_chosen)
{
    const char *name = linker_name(symbol), *dot = strrchr(name, '.');
    size_t length = strlen(name);
    return (!is_chosen || string_pool_intern(&known->chosen, key_of(known, symbol, length))) &&
           (!dot || length_without_part(name, length) < length ||
            string_pool_intern(&known->packages, key_of(known, symbol, (size_t)(dot - name))));
}

static bool is_part(struct known_names *known, const struct named_symbol *symbol, const char *typed)
{
    const char *name = linker_name(symbol);
    size_t length = strlen(name);
    for (size_t stem; (stem = length_without_part(name, length)) < length; length = stem) {
        const char *key = key_of(known, symbol, stem);
        if (string_pool_find(&known->chosen, key) ||
            (stem == strlen(typed) && has_prefix(name, typed) &&
             !string_pool_find(&known->packages, key)))
            return true;
    }
    return false;
}

bool widen_to_compiled_parts(struct symbol_choice *choice, const char *name)
{
    struct known_names known = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < choice->count; i++)
        ok = !linker_name(&choice->symbols[i]) ||
             learn(&known, &choice->symbols[i], choice->marks[i]);
    for (size_t i = 0; ok && i < choice->count; i++)
        if (linker_name(&choice->symbols[i]) && is_part(&known, &choice->symbols[i], name))
            choice->marks[i] = true;
    ok = ok && !known.key.failed;
    string_pool_deinit(&known.chosen);
    string_pool_deinit(&known.packages);
    text_deinit(&known.key);
    return ok;
}
