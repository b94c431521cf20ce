#include "query/select/timing/span_list.h"

#include "base/containers/memory.h"
#include "query/select/typed.h"
#include "store/contents.h"
#include "store/memory_table.h"
#include "store/table_pages.h"

enum {
    KIND,
    NAME,
    THREAD,
    START,
    END,
    OPEN,
    PATH,
    SAMPLE,
    RESULT,
    TEXT_COLUMNS = THREAD,
    LARGEST_ERRNO = 4095,
    MOST_NAMES = (1 << 30) - 1,
};

struct loader {
    struct span_list *list;
    const struct store *store;
    size_t sample_count;
};

static bool keep_span(void *context, int64_t id, const int64_t *cells, struct error *err)
{
    const struct loader *loader = context;
    struct span_list *list = loader->list;
    if ((uint64_t)id >= list->count || (uint64_t)cells[THREAD] >= list->thread_count ||
        (uint64_t)cells[SAMPLE] >= loader->sample_count || cells[START] < 0 ||
        cells[END] < cells[START])
        return store_fail_damaged(loader->store, "a span lacks its thread, sample or times", err);
    uint32_t name = tuple_number(&list->names, (uint64_t[]){cells[KIND], cells[NAME]});
    bool failed = cells[RESULT] < 0 && cells[RESULT] >= -LARGEST_ERRNO;
    list->items[id] = (struct listed_span){
        .start = cells[START],
        .duration = cells[END] - cells[START],
        .thread = (uint32_t)cells[THREAD],
        .path = (uint32_t)cells[PATH],
        .sample = (uint32_t)cells[SAMPLE],
        .name = name & MOST_NAMES,
        .state = cells[OPEN] ? SPAN_STATE_OPEN
                 : failed    ? SPAN_STATE_FAILED
                             : SPAN_STATE_OK,
    };
    return name || fail_no_memory(err);
}

bool span_list_load(struct span_list *list, const struct store *store, const char *dashes,
                    const char *who, struct error *err)
{
    static const char *const columns[] = {"kind",     "name", "thread_id",    "start_time",
                                          "end_time", "open", "call_path_id", "start_sample_id",
                                          "result",   NULL};
    struct loader loader = {list, store, 0};
    list->names.width = TEXT_COLUMNS;
    return store_require(store, STORE_SAMPLES, dashes, who, err) &&
           store_require(store, STORE_SPANS, dashes, who, err) &&
           store_id_bound(store, "spans", &list->count, err) &&
           store_id_bound(store, "threads", &list->thread_count, err) &&
           store_id_bound(store, "samples", &loader.sample_count, err) &&
           ((list->items = allocate_array(list->count, sizeof *list->items)) ||
            fail_no_memory(err)) &&
           table_read_texts(store, "spans", columns, TEXT_COLUMNS, &list->texts, keep_span, &loader,
                            err);
}

void span_list_deinit(struct span_list *list)
{
    free(list->items);
    tuple_table_deinit(&list->names);
    string_pool_deinit(&list->texts);
}

// In two steps, since the product may pass 64 bits.
uint64_t percentile_rank(uint64_t count, int64_t percent)
{
    uint64_t fraction = count * (uint64_t)(percent % BILLION);
    uint64_t hundredfold =
        count * (uint64_t)(percent / BILLION) + (fraction + BILLION - 1) / BILLION;
    return max_u64(1, (hundredfold + 99) / 100);
}
