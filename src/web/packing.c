#include "web/packing.h"

#include "query/formats/data_formats.h"
#include "symbols/demangle.h"
#include "web/faults.h"

#include <inttypes.h>

// Numbers pooled strings from 1, and lists them as JSON. None, or an empty one, is 0.
struct dictionary {
    struct hash_table numbers;
    struct text list;
};

static void append_string(struct text *json, const char *prefix, const char *string)
{
    text_append_string(json, prefix);
    json_append_string(json, string);
}

static void append_sentences(struct text *json, const char *name, const struct sentences *sentences)
{
    text_format(json, ",\"%s\":[", name);
    vector_each (sentence, &sentences->list)
        append_string(json, sentence == sentences->list.items ? "" : ",", *sentence);
    text_append_string(json, "]");
}

// In base 26, with a small letter for the last digit and capitals for the others. Numbers need no
// separator or escape that way.
static void append_number(struct text *json, uint64_t number)
{
    char digits[14];
    char *first = digits + sizeof digits;
    *--first = (char)('a' + number % 26);
    while (number /= 26)
        *--first = (char)('A' + number % 26);
    text_append(json, first, digits + sizeof digits - first);
}

static uint64_t number_of(struct dictionary *dictionary, const char *string)
{
    if (!string || !*string)
        return 0;
    uint64_t number = hash_table_number(&dictionary->numbers, (uintptr_t)string);
    if (number)
        return number;
    number = dictionary->numbers.count + 1;
    dictionary->list.failed |=
        !hash_table_add_number(&dictionary->numbers, (uintptr_t)string, number);
    append_string(&dictionary->list, ",", string);
    return number;
}

// Its parameters, if its linkage name has them, and its address.
static void append_twin(struct text *json, const struct profile_function *function)
{
    struct text whole = {0};
    demangle_with_parameters(function->linkage_name, &whole);
    const char *name = strstr(text_string(&whole), function->name);
    const char *rest = name ? name + strlen(function->name) : "";
    append_string(json, ",", *rest == '(' ? rest : "");
    if (function->start)
        text_format(json, ",\"at %#" PRIx64 "\"", function->start);
    json->failed |= whole.failed;
    text_deinit(&whole);
}

static void append_functions(struct text *json, const struct profile *profile)
{
    struct hash_table names = {0}, shared = {0};
    vector_each (function, &profile->functions) {
        uintptr_t name = (uintptr_t)function->name;
        struct hash_table *seen = hash_table_number(&names, name) ? &shared : &names;
        json->failed |= !hash_table_number(seen, name) && !hash_table_add_number(seen, name, 1);
    }
    text_append_string(json, ",\n\"functions\":[");
    vector_each (function, &profile->functions) {
        append_string(json, function == profile->functions.items ? "[" : ",\n[", function->name);
        append_string(json, ",", function->dso);
        text_format(json, ",\"%s\"", function_kind_name(function->kind));
        if (function->kind != FUNCTION_UNKNOWN && function->kind != FUNCTION_JIT &&
            hash_table_number(&shared, (uintptr_t)function->name))
            append_twin(json, function);
        text_append_string(json, "]");
    }
    text_append_string(json, "]");
    hash_table_deinit(&names);
    hash_table_deinit(&shared);
}

// All but the root. A function's number is doubled, and odd if a file and a line follow.
static void append_nodes(struct text *json, const struct profile *profile, struct dictionary *texts)
{
    text_format(json, ",\n\"nodeCount\":%zu,\"nodes\":\"", profile->nodes.count);
    for (size_t i = 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        append_number(json, i - node->parent);
        append_number(json, 2 * (uint64_t)node->function + (*node->file != '\0'));
        if (*node->file) {
            append_number(json, number_of(texts, node->file));
            append_number(json, node->line);
        }
    }
    text_append_string(json, "\"");
}

static void append_series(struct text *json, const struct series *series, struct dictionary *texts)
{
    const struct tuple_table *values = &series->values;
    text_append_string(json, ",\n\"keys\":[");
    for (size_t key = 0; key < values->width; key++)
        append_string(json, key ? "," : "", series->keys[key]->name);
    text_format(json, "],\"seriesCount\":%zu,\"series\":\"", tuple_count(values));
    for (uint32_t number = 1; number <= tuple_count(values); number++)
        for (size_t key = 0; key < values->width; key++)
            append_number(json, number_of(texts, text_of_word(tuple_at(values, number)[key])));
    text_append_string(json, "\"");
}

static void append_spans(struct text *json, const struct span_nests *spans)
{
    text_append_string(json, ",\n\"spans\":[");
    for (uint32_t number = 1; number <= tuple_count(&spans->list.names); number++) {
        const uint64_t *words = tuple_at(&spans->list.names, number);
        const struct span_ranking *it = &spans->rankings[number];
        append_string(json, number > 1 ? ",\n{\"kind\":" : "{\"kind\":", text_of_word(words[0]));
        append_string(json, ",\"name\":", text_of_word(words[1]));
        text_format(json,
                    ",\"count\":%" PRIu64 ",\"total\":%" PRIu64 ",\"max\":%" PRId64
                    ",\"percentiles\":[",
                    it->count, it->total, it->longest);
        for (size_t i = 0; i < SPAN_PERCENTILES; i++)
            text_format(json, "%s%" PRId64, i ? "," : "", it->percentiles[i]);
        text_append_string(json, "]}");
    }
    text_format(json, "],\"nestCount\":%zu,\"nests\":\"", tuple_count(&spans->nests) + 1);
    vector_each (word, &spans->nests.words)
        append_number(json, *word);
    text_append_string(json, "\"");
}

bool pack_tree(const struct views *views, struct text *json, struct error *err)
{
    const struct profile *profile = &views->profile;
    struct dictionary texts = {0};
    append_string(json, "\"command\":", profile->command_line);
    append_string(json, ",\"filters\":", profile->filters);
    append_functions(json, profile);
    append_nodes(json, profile, &texts);
    append_series(json, &views->stacks.series, &texts);
    text_format(json, ",\n\"texts\":[\"\"%s]", text_string(&texts.list));
    json->failed |= texts.list.failed;
    hash_table_deinit(&texts.numbers);
    text_deinit(&texts.list);
    append_spans(json, &views->spans);
    append_sentences(json, "explanations", &views->explanations);
    return pack_faults(views, json, err);
}

// For each tally its leaf, its series and any nest, and then its cells. A cell's slice is doubled,
// and odd if another follows. Its weight is 0 for `period` times its samples, and else one too
// high. Under off-CPU time, the waits that enter it follow, and the longest, which is 0 if that is
// its weight.
static void append_cells(struct text *json, const struct views *views, const struct view *view)
{
    const struct time_cells *cells = &view->cells;
    const struct time_cell *list = cells->list.items;
    for (size_t first = 0, end; first < cells->list.count; first = end) {
        uint32_t tally = list[first].tally;
        end = cells->last.items[tally];
        const uint64_t *nested =
            views->spans.changes.count ? tuple_at(&views->nested, tally) : NULL;
        size_t own = (nested ? nested[0] : tally) - 1;
        append_number(json, views->stacks.counted.by_path.list.items[own].subject - ROOT_PATH);
        append_number(json, views->series_of.items[own] - 1);
        if (nested)
            append_number(json, nested[1]);
        for (size_t at = end; at-- > first;) {
            const struct time_cell *cell = &list[at];
            append_number(json, 2 * cell->slice + (at > first));
            append_number(json, cell->cost.samples);
            append_number(json, cell->cost.period == cell->cost.samples * cells->period
                                    ? 0
                                    : cell->cost.period + 1);
            if (view->weighing != WEIGH_OFF_CPU)
                continue;
            append_number(json, cell->entering);
            append_number(json, cell->longest == cell->cost.period ? 0 : cell->longest + 1);
        }
    }
}

static void append_view(struct text *json, const struct views *views, const struct view *view)
{
    static const char *const kinds[] = {[WEIGH_EVENT] = "event",
                                        [WEIGH_OFF_CPU] = "off-cpu",
                                        [WEIGH_WALL] = "wall",
                                        [WEIGH_ELAPSED] = "elapsed"};
    const struct time_cells *cells = &view->cells;
    append_string(json, "{\"name\":", view->name);
    append_string(json, ",\"unit\":", view->unit);
    append_sentences(json, "remarks", &view->remarks);
    text_append_string(json, ",\"recordings\":[");
    vector_each (id, &view->recordings)
        text_format(json, "%s%" PRId64, id == view->recordings.items ? "" : ",", *id);
    uint64_t total = 0;
    vector_each (cell, &cells->list)
        total += cell->cost.period;
    text_format(json,
                "],\"kind\":\"%s\",\"total\":%" PRIu64 ",\"start\":%" PRIu64 ",\"end\":%" PRIu64
                ",\"width\":%" PRIu64 ",\"coarse\":%s,\"period\":%" PRIu64
                ",\"cellCount\":%zu,\"cells\":\"",
                kinds[view->weighing], total, cells->start, cells->end, cells->width,
                cells->was_coarsened ? "true" : "false", cells->period, cells->list.count);
    append_cells(json, views, view);
    text_append_string(json, "\"}");
}

void pack_views(const struct views *views, struct text *json)
{
    text_append_string(json, "\"views\":[");
    vector_each (view, &views->list) {
        text_append_string(json, view == views->list.items ? "" : ",\n");
        append_view(json, views, view);
    }
    text_append_string(json, "]");
}
