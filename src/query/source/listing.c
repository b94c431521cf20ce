#include "query/source/listing.h"

#include <string.h>

enum {
    CONTEXT = 3,       // instructions on each side of a hot one
    SHORT_LOOP = 40,   // one of up to so many is shown whole
    SHORTEST_FOLD = 4, // fewer would save nothing
    MOST_LOOPS = 256,  // are tried, the shortest first, which keeps the time linear
};

struct loop {
    size_t head, tail;
};

// The number of rows for none.
static size_t row_at(const struct listing *listing, int64_t offset)
{
    size_t first = 0, count = listing->rows.count;
    for (size_t half; (half = count / 2); count -= half)
        first += listing->rows.items[first + half].offset <= offset ? half : 0;
    return listing->rows.items[first].offset == offset ? first : listing->rows.count;
}

static void show(struct listing *listing, size_t first, size_t last)
{
    for (size_t i = first; i <= last && i < listing->rows.count; i++)
        listing->rows.items[i].is_shown = true;
}

static void show_hot(struct listing *listing, double min_percent)
{
    double taken = 0;
    vector_each (row, &listing->rows)
        taken += (double)row->taken;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct listed_instruction *row = &listing->rows.items[i];
        if (row->percent >= min_percent ||
            (row->taken && 100 * (double)row->taken >= min_percent * taken))
            show(listing, i - min_u64(i, CONTEXT), i + CONTEXT);
    }
}

// Compilers also jump backwards from cold code that they moved to the end. That is no loop, as the
// jump's target does not lead to it again.
static bool closes(const struct listing *listing, struct loop loop, bool *reached)
{
    memset(reached + loop.head, false, loop.tail - loop.head + 1);
    reached[loop.head] = true;
    for (size_t i = loop.head; i < loop.tail; i++) {
        const struct listed_instruction *row = &listing->rows.items[i];
        if (!reached[i])
            continue;
        if (row->is_indirect)
            return true;
        reached[i + 1] |= row->goes_on;
        if (row->target >= 0)
            reached[row_at(listing, row->target)] = true;
    }
    return reached[loop.tail];
}

// A loop takes the first lane outside all that it overlaps.
static void draw(struct listing *listing, struct loop loop)
{
    struct listed_instruction *rows = listing->rows.items;
    size_t lane = 0;
    for (size_t i = loop.head; i <= loop.tail; i++)
        for (size_t used = lane; used < MOST_LANES; used++)
            lane = rows[i].lanes[used] ? used + 1 : lane;
    if (lane == MOST_LANES)
        return;
    listing->lane_count = max_u64(listing->lane_count, lane + 1);
    for (size_t i = loop.head; i <= loop.tail; i++)
        rows[i].lanes[lane] = (char)(i == loop.tail ? '`' : i == loop.head ? ',' : '|');
    rows[loop.head].is_shown = rows[loop.tail].is_shown = true;
    if (loop.tail - loop.head < SHORT_LOOP)
        show(listing, loop.head, loop.tail);
}

static int compare_lengths(const void *left, const void *right)
{
    const struct loop *a = left, *b = right;
    size_t first = a->tail - a->head, second = b->tail - b->head;
    return first != second ? (first > second ? 1 : -1) : (a->head > b->head) - (a->head < b->head);
}

static bool draw_loops(struct listing *listing, double min_percent)
{
    const struct listed_instruction *rows = listing->rows.items;
    size_t count = listing->rows.count, loop_count = 0;
    struct loop *loops = calloc(count, sizeof *loops);
    double *before = calloc(count + 1, sizeof *before); // the weight of the rows before each
    bool *reached = calloc(count + 1, sizeof *reached);
    size_t *ends = calloc(count, sizeof *ends);
    bool ok = loops && before && reached && ends;
    for (size_t i = 0; ok && i < count; i++)
        before[i + 1] = before[i] + rows[i].weight;
    for (size_t tail = 0; ok && tail < count; tail++) {
        size_t head = rows[tail].target < 0 ? count : row_at(listing, rows[tail].target);
        if (head <= tail && 100 * (before[tail + 1] - before[head]) >= min_percent * before[count])
            loops[loop_count++] = (struct loop){head, tail};
    }
    if (loop_count)
        qsort(loops, loop_count, sizeof *loops, compare_lengths);
    // Of several jumps to one head, the last ends the loop.
    loop_count = min_u64(loop_count, MOST_LOOPS);
    for (size_t i = 0; i < loop_count; i++)
        if (closes(listing, loops[i], reached))
            ends[loops[i].head] = loops[i].tail + 1;
    for (size_t i = 0; i < loop_count; i++)
        if (ends[loops[i].head] == loops[i].tail + 1)
            draw(listing, loops[i]);
    free(ends);
    free(loops);
    free(before);
    free(reached);
    return ok;
}

static bool is_same_place(const struct listed_instruction *a, const struct listed_instruction *b)
{
    return a->file == b->file && a->line == b->line && a->inlined == b->inlined &&
           a->call_file == b->call_file && a->call_line == b->call_line;
}

// Optimised C++ changes its inlined function with almost every instruction.
static void find_minor_inlines(struct listing *listing, double min_percent)
{
    struct listed_instruction *rows = listing->rows.items;
    for (size_t first = 0, end = 0; first < listing->rows.count;) {
        double percent = 0;
        for (; end < listing->rows.count && is_same_place(&rows[first], &rows[end]); end++)
            percent += rows[end].percent;
        for (; first < end; first++)
            rows[first].is_minor_inline = *rows[first].inlined && percent < min_percent;
    }
}

static void show_short_gaps(struct listing *listing)
{
    for (size_t first = 0, end = 0; first < listing->rows.count; first = ++end) {
        while (end < listing->rows.count && !listing->rows.items[end].is_shown)
            end++;
        if (end - first < SHORTEST_FOLD)
            show(listing, first, end);
    }
}

bool listing_lay_out(struct listing *listing, double min_percent)
{
    listing->lane_count = 0;
    show_hot(listing, min_percent);
    find_minor_inlines(listing, min_percent);
    if (!draw_loops(listing, min_percent))
        return false;
    show_short_gaps(listing);
    return true;
}
