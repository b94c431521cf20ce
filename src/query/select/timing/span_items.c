#include "query/select/timing/span_items.h"

#include "base/containers/memory.h"
#include "base/embed.h"
#include "query/select/timing/during.h"
#include "query/select/timing/span_choice.h"
#include "store/memory_table.h"
#include "store/sql_text.h"
#include "store/table_pages.h"

EMBED_FILE(span_items_sql, "sql/reports/parts/span_items.sql");

bool span_items_prepare(struct selection *selection, struct error *err)
{
    const struct selection_options *options = &selection->options;
    selection->needs_single_items = true;
    return span_list_load(&selection->spans, &selection->store, "", options->items_for, err) &&
           span_choice_init(&selection->chosen_spans, &selection->spans, selection, options->spans,
                            selection_filter(selection, FILTER_DURING) ? SIZE_MAX : 0, err);
}

void append_span_items(const struct selection *selection, struct text *sql)
{
    const struct text *chosen = &selection->chosen_spans.sql;
    bool has_open = selection_filter(selection, FILTER_STATE) || !chosen->length;
    sql_expand(sql, span_items_sql,
               (struct sql_value[]){{"chosen", chosen->length ? text_string(chosen) : "TRUE"},
                                    {"has_open", has_open ? "TRUE" : "FALSE"},
                                    {0}});
}

// What only the table `samples` tells.
struct starts {
    size_t count;
    struct start {
        uint32_t machine, comm, symbol;
        int32_t cpu;
    } * items; // by id
};

static bool keep_start(void *context, int64_t id, const int64_t *cells, struct error *err)
{
    (void)err;
    const struct starts *starts = context;
    if ((uint64_t)id < starts->count)
        starts->items[id] = (struct start){(uint32_t)cells[0], (uint32_t)cells[1],
                                           (uint32_t)cells[2], (int32_t)cells[3]};
    return true;
}

static bool read_starts(struct starts *starts, const struct store *store, struct error *err)
{
    return store_id_bound(store, "samples", &starts->count, err) &&
           ((starts->items = allocate_array(starts->count, sizeof *starts->items)) ||
            fail_no_memory(err)) &&
           table_read(store, "samples",
                      (const char *[]){"machine_id", "comm_id", "symbol_id", "cpu", NULL},
                      keep_start, starts, err);
}

bool span_items_scan(const struct selection *selection, unsigned wanted, uint64_t *fields,
                     bool (*visit)(void *context, int64_t span_id), void *context,
                     struct error *err)
{
    const struct span_list *spans = &selection->spans;
    const uint64_t states[] = {
        [SPAN_STATE_OK] = word_of_text("ok"), [SPAN_STATE_FAILED] = word_of_text("failed")};
    struct starts starts = {0};
    bool ok = !(wanted & (READS(ITEM_MACHINE) | READS(ITEM_COMM) | READS(ITEM_CPU)) ||
                keys_read_frames(&selection->keys)) ||
              read_starts(&starts, &selection->store, err);
    fields[ITEM_SAMPLES] = 1;
    for (size_t id = 1; ok && id < spans->count; id++) {
        const struct listed_span *span = &spans->items[id];
        if (!span_is_chosen(&selection->chosen_spans, span) || span->state == SPAN_STATE_OPEN ||
            (selection->during && !is_during(selection->during, span->thread, span->start)))
            continue;
        if (span->sample < starts.count) {
            const struct start *start = &starts.items[span->sample];
            fields[ITEM_MACHINE] = start->machine;
            fields[ITEM_COMM] = start->comm;
            fields[ITEM_SYMBOL] = start->symbol;
            fields[ITEM_CPU] = (uint64_t)(int64_t)start->cpu;
        }
        fields[ITEM_ID] = span->sample;
        fields[ITEM_THREAD] = span->thread;
        fields[ITEM_TIME] = span->start;
        fields[ITEM_STATE] = states[span->state];
        fields[ITEM_PATH] = span->path;
        fields[ITEM_DURATION] = fields[ITEM_PERIOD] = span->duration;
        ok = visit(context, (int64_t)id);
    }
    free(starts.items);
    return ok;
}
