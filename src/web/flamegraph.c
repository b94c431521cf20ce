// Puts the page's sources and the profiles together. The profiles go in as they are: merging,
// matching and sorting are the page's work, since it must do them after every filter anyway.
#include "web/flamegraph.h"

#include "base/embed.h"
#include "web/packing.h"

EMBED_FILE(page_markup, "src/web/page/flamegraph.html");

// The styles are joined into one sheet, and the scripts into one module, in this order.
// clang-format off
#define EACH_STYLE(X) X(colours) X(controls) X(graphs) X(panel) X(overlays) X(narrow)
#define EACH_SCRIPT(X) \
    X(., dom) X(., format) X(., names) X(., address) X(., trail) \
    X(model, unpack) X(model, spans) X(model, profile) X(model, facets) X(model, data) \
    X(model, tree) X(model, regexp) X(model, search) X(model, matches) \
    X(graph, brush) X(graph, layout) X(graph, chart) X(graph, card) X(graph, cursor) \
    X(parts, heading) X(parts, strip) X(parts, who) X(parts, functions) X(parts, missing) \
    X(parts, latency) X(., page) X(., controls)
// clang-format on
#define EMBED_STYLE(name) EMBED_FILE(page_##name##_style, "src/web/page/style/" #name ".css");
#define LIST_STYLE(name) page_##name##_style,
#define EMBED_SCRIPT(folder, name) \
    EMBED_FILE(page_##name##_script, "src/web/page/" #folder "/" #name ".js");
#define LIST_SCRIPT(folder, name) page_##name##_script,

EACH_STYLE(EMBED_STYLE)
EACH_SCRIPT(EMBED_SCRIPT)

static const char parts_marker[] = "<!-- style, data and script -->";

static void append_sources(struct text *page, const char *marker)
{
    const char *const styles[] = {EACH_STYLE(LIST_STYLE)};
    const char *const scripts[] = {EACH_SCRIPT(LIST_SCRIPT)};
    text_append(page, page_markup, marker - page_markup);
    text_append_string(page, "<style>\n");
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        text_format(page, "%s\n", styles[i]);
    text_append_string(page, "</style>\n<script type=\"module\">\n");
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        text_format(page, "%s\n", scripts[i]);
    text_append_string(page, "</script>\n");
}

// False if no view can be coarser.
static bool coarsen_largest(struct views *views)
{
    struct time_cells *largest = NULL;
    vector_each (view, &views->list)
        if (time_cells_can_coarsen(&view->cells) &&
            (!largest || view->cells.list.count > largest->list.count))
            largest = &view->cells;
    if (largest)
        time_cells_coarsen(largest);
    return largest;
}

// `room` is the length that the page should stay under.
static bool append_side(struct text *page, struct views *views, size_t room, struct error *err)
{
    text_append_string(page, "{");
    if (!pack_tree(views, page, err))
        return false;
    vector_each (view, &views->list)
        if (!time_cells_group(&view->cells))
            return fail_no_memory(err);
    struct text packed = {0};
    do {
        text_clear(&packed);
        text_append_string(&packed, ",\n");
        pack_views(views, &packed);
        text_append_string(&packed, "}");
    } while (page->length + packed.length >= room && coarsen_largest(views));
    text_append(page, text_string(&packed), packed.length);
    page->failed |= packed.failed;
    text_deinit(&packed);
    return true;
}

bool flamegraph_render(const struct page_request *request, struct text *page, struct error *err)
{
    static const char data_end[] = "]}</script>";
    const char *marker = strstr(page_markup, parts_marker), *rest = marker + strlen(parts_marker);
    append_sources(page, marker);
    text_format(page,
                "<script id=\"data\" type=\"application/json\">"
                "{\"absolute\":%s,\"ignoresDso\":%s,\"sides\":[",
                request->is_absolute ? "true" : "false", request->ignores_dso ? "true" : "false");
    size_t room = request->size_goal - min_u64(request->size_goal, strlen(data_end) + strlen(rest));
    for (size_t i = 0; i < request->side_count; i++) {
        text_append_string(page, i ? ",\n" : "");
        if (!append_side(page, &request->sides[i], room, err))
            return false;
    }
    text_format(page, "%s%s", data_end, rest);
    return !page->failed || fail_no_memory(err);
}
