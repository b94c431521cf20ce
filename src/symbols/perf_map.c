#include "symbols/perf_map.h"

#include "base/line_cursor.h"

static bool parse_line(struct perf_map *map, struct cursor line)
{
    uint64_t start, size;
    if (!cursor_hex_word(&line, &start) || !cursor_hex_word(&line, &size) || !cursor_left(&line) ||
        !*line.at) {
        map->unreadable_lines++;
        return true;
    }
    struct symbol symbol = {start, add_saturating(start, size), (const char *)line.at,
                            .binding = BINDING_GLOBAL};
    map->contents.bytes[(const char *)line.end - map->contents.bytes] = '\0';
    return vector_push(&map->symbols, symbol);
}

bool perf_map_parse(struct perf_map *map)
{
    struct cursor text = cursor_over_text(text_string(&map->contents), map->contents.length);
    struct cursor line, next = {0};
    // Stay a line ahead, since parsing overwrites the byte that ends a line.
    for (bool more = cursor_next_line(&text, &line); more; line = next) {
        more = cursor_next_line(&text, &next);
        if (!parse_line(map, line))
            return false;
    }
    vector_each (symbol, &map->symbols) {
        struct range range = {.start = symbol->start, .end = symbol->end, .owner = symbol};
        if (!range_map_overlay(&map->visible, range))
            return false;
    }
    return true;
}

const struct symbol *perf_map_find(const struct perf_map *map, uint64_t address)
{
    const struct range *range = range_map_find(&map->visible, address);
    return range ? range->owner : NULL;
}

void perf_map_deinit(struct perf_map *map)
{
    range_map_deinit(&map->visible);
    vector_free(&map->symbols);
    text_deinit(&map->contents);
}
