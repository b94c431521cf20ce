// The lines are sorted once, in linear time. Only those that overlap go through a range map, which
// costs much more.
#include "symbols/jit/perf_map.h"

#include "base/line_cursor.h"
#include "symbols/jit/overlaps.h"

static bool parse_line(struct perf_map *map, struct cursor whole)
{
    struct cursor line = whole;
    uint64_t start, size;
    if (!cursor_hex_word(&line, &start) || !cursor_hex_word(&line, &size) || !cursor_left(&line) ||
        !*line.at) {
        unread_lines_add(&map->unread, whole);
        return true;
    }
    struct symbol symbol = {start, add_saturating(start, size), (const char *)line.at,
                            .binding = BINDING_GLOBAL};
    map->contents.bytes[(const char *)line.end - map->contents.bytes] = '\0';
    return vector_push(&map->symbols, symbol);
}

// Lays overlapping lines over each other in the file's order, and adds what stays visible.
static bool add_overlapping(struct perf_map *map, struct sort_pair *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lines[i].key = lines[i].value;
    bool ok = sort_pairs(lines, count);
    struct range_map visible = {0};
    for (size_t i = 0; ok && i < count; i++) {
        struct symbol *symbol = &map->symbols.items[lines[i].value];
        ok = contest_overlaps(&map->contested, &visible, symbol) &&
             range_map_overlay(&visible, (struct range){symbol->start, symbol->end, 0, symbol});
    }
    const struct range *range;
    for (uint64_t at = 0; ok && (range = range_map_next(&visible, at)); at = range->end) {
        const struct symbol *symbol = range->owner;
        ok = vector_push(&map->pieces,
                         (struct sort_pair){range->start, symbol - map->symbols.items});
    }
    range_map_deinit(&visible);
    return ok;
}

static bool index_symbols(struct perf_map *map)
{
    const struct symbol *symbols = map->symbols.items;
    size_t count = map->symbols.count;
    if (!count)
        return true;
    struct sort_pair *lines = malloc(count * sizeof *lines);
    for (size_t i = 0; lines && i < count; i++)
        lines[i] = (struct sort_pair){symbols[i].start, i};
    bool ok = lines && sort_pairs(lines, count);
    for (size_t first = 0, next = 1; ok && first < count; first = next++) {
        uint64_t end = symbols[lines[first].value].end;
        for (; next < count && lines[next].key < end; next++)
            end = max_u64(end, symbols[lines[next].value].end);
        ok = next - first == 1 ? vector_push(&map->pieces, lines[first])
                               : add_overlapping(map, lines + first, next - first);
    }
    free(lines);
    return ok;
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
    return index_symbols(map);
}

const struct symbol *perf_map_find(const struct perf_map *map, uint64_t address)
{
    const struct sort_pair *piece = map->pieces.items;
    if (!map->pieces.count || address < piece->key)
        return NULL;
    for (size_t count = map->pieces.count, half; (half = count / 2); count -= half)
        piece += piece[half].key <= address ? half : 0;
    const struct symbol *symbol = &map->symbols.items[piece->value];
    return address < symbol->end ? symbol : NULL;
}

void perf_map_deinit(struct perf_map *map)
{
    range_map_deinit(&map->contested);
    vector_free(&map->pieces);
    vector_free(&map->symbols);
    text_deinit(&map->contents);
}
