// Puts the page's sources and the profiles together. The profiles go in as they are, as JSON that
// flamegraph_data.js reads: merging, matching and sorting are the page's work, since it must do
// them for the bottom-up view anyway.
#include "web/flamegraph.h"

#include "base/embed.h"
#include "query/formats/data_formats.h"

#include <string.h>

EMBED_FILE(flamegraph_markup, "src/web/page/flamegraph.html");
EMBED_FILE(flamegraph_style, "src/web/page/flamegraph.css");
EMBED_FILE(flamegraph_data_script, "src/web/page/flamegraph_data.js");
EMBED_FILE(flamegraph_tree_script, "src/web/page/flamegraph_tree.js");
EMBED_FILE(flamegraph_brush_script, "src/web/page/flamegraph_brush.js");
EMBED_FILE(flamegraph_chart_script, "src/web/page/flamegraph_chart.js");
EMBED_FILE(flamegraph_text_script, "src/web/page/flamegraph_text.js");
EMBED_FILE(flamegraph_main_script, "src/web/page/flamegraph.js");

static const char parts_marker[] = "<!-- style, data and script -->";

static void append_string(struct text *page, const char *prefix, const char *string)
{
    text_append_string(page, prefix);
    json_append_string(page, string);
}

// In base 26, with a small letter for the last digit and capitals for the others. Numbers need no
// separator or escape that way, and a node takes about eight bytes.
static void append_number(struct text *page, uint64_t number)
{
    char digits[14];
    char *first = digits + sizeof digits;
    *--first = (char)('a' + number % 26);
    while (number /= 26)
        *--first = (char)('A' + number % 26);
    text_append(page, first, digits + sizeof digits - first);
}

static void append_functions(struct text *page, const struct profile *profile)
{
    text_append_string(page, ",\n\"functions\":[");
    vector_each (function, &profile->functions) {
        append_string(page, function == profile->functions.items ? "[" : ",\n[", function->name);
        append_string(page, ",", function->dso);
        text_format(page, ",\"%s\"]", function_kind_name(function->kind));
    }
    text_append_string(page, "]");
}

// Lists the source files after an empty one, and maps each name's address to its index.
static bool append_files(struct text *page, const struct profile *profile,
                         struct hash_table *indexes)
{
    text_append_string(page, ",\n\"files\":[\"\"");
    for (size_t i = 1; i < profile->nodes.count; i++) {
        const char *file = profile->nodes.items[i].file;
        if (!*file || hash_table_find(indexes, (uintptr_t)file))
            continue;
        if (!hash_table_add_number(indexes, (uintptr_t)file, indexes->count + 1))
            return false;
        append_string(page, ",", file);
    }
    text_append_string(page, "]");
    return true;
}

// All but the root. Totals are left to the page, and what must be zero is left out.
static void append_nodes(struct text *page, const struct profile *profile,
                         const struct hash_table *file_indexes)
{
    text_format(page, ",\n\"nodeCount\":%zu,\"nodes\":\"", profile->nodes.count);
    for (size_t i = 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        append_number(page, i - node->parent);
        append_number(page, node->function);
        append_number(page, node->self.samples);
        if (node->self.samples)
            append_number(page, profile_weight(profile, node->self));
        if (file_indexes->count)
            append_number(page, hash_table_number(file_indexes, (uintptr_t)node->file));
        if (*node->file)
            append_number(page, node->line);
    }
    text_append_string(page, "\"");
}

static bool append_profile(struct text *page, const struct profile *profile)
{
    append_string(page, "{\"command\":", profile->command_line);
    append_string(page, ",\"event\":", profile->event);
    append_string(page, ",\"unit\":", profile->by_samples ? "samples" : profile->unit);
    append_string(page, ",\"filters\":", profile->filters);
    append_functions(page, profile);

    struct hash_table file_indexes = {0};
    bool ok = append_files(page, profile, &file_indexes);
    if (ok)
        append_nodes(page, profile, &file_indexes);
    hash_table_deinit(&file_indexes);
    text_append_string(page, "}");
    return ok;
}

static bool render(const struct profile *const *profiles, size_t count, struct text *page,
                   struct error *err)
{
    const char *marker = strstr(flamegraph_markup, parts_marker);
    text_append(page, flamegraph_markup, marker - flamegraph_markup);
    text_format(page, "<style>\n%s</style>\n", flamegraph_style);

    text_append_string(page, "<script id=\"data\" type=\"application/json\">");
    for (size_t i = 0; i < count; i++) {
        text_append_string(page, i ? ",\n" : "[");
        if (!append_profile(page, profiles[i]))
            return fail_no_memory(err);
    }
    text_append_string(page, "]</script>\n");

    text_format(page, "<script type=\"module\">\n%s\n%s\n%s\n%s\n%s\n%s</script>",
                flamegraph_data_script, flamegraph_tree_script, flamegraph_brush_script,
                flamegraph_chart_script, flamegraph_text_script, flamegraph_main_script);
    text_append_string(page, marker + strlen(parts_marker));
    return !page->failed || fail_no_memory(err);
}

bool flamegraph_render(const struct profile *profile, struct text *page, struct error *err)
{
    return render(&profile, 1, page, err);
}

bool flamegraph_render_diff(const struct profile *before, const struct profile *after,
                            struct text *page, struct error *err)
{
    return render((const struct profile *[]){before, after}, 2, page, err);
}
