#include "web/time_cells.h"

enum {
    MOST_SLICES = 500, // a slice is then a few pixels wide
    FEWEST_SLICES = 8,
    NARROWEST_SLICE = 1000,
};

void time_cells_set_axis(struct time_cells *cells, uint64_t first, uint64_t last)
{
    uint64_t least = (last - first) / MOST_SLICES, power = NARROWEST_SLICE;
    while (5 * power < least)
        power *= 10;
    cells->width = power * (power >= least ? 1 : 2 * power >= least ? 2 : 5);
    cells->start = first - first % cells->width;
    cells->end = last;
}

// There must be room for the cell and its tally.
static void put(struct time_cells *cells, struct time_cell cell)
{
    uint32_t *last = &cells->last.items[cell.tally];
    if (*last && cells->list.items[*last - 1].slice == cell.slice) {
        struct time_cell *known = &cells->list.items[*last - 1];
        cost_add(&known->cost, cell.cost);
        known->entering += cell.entering;
        known->longest = max_u64(known->longest, cell.longest);
        return;
    }
    cells->list.items[cells->list.count++] = cell;
    *last = (uint32_t)cells->list.count;
}

static bool add_cell(struct time_cells *cells, struct time_cell cell)
{
    while (cells->last.count <= cell.tally)
        if (!vector_push(&cells->last, 0))
            return false;
    if (!vector_reserve(&cells->list, cells->list.count + 1))
        return false;
    put(cells, cell);
    return true;
}

bool time_cells_add(struct time_cells *cells, uint32_t tally, int64_t time, uint64_t duration,
                    struct cost cost)
{
    if (cells->list.count >= cells->most_cells && time_cells_can_coarsen(cells))
        time_cells_coarsen(cells);
    struct time_cell cell = {.tally = tally, .slice = NO_TIME, .longest = duration, .cost = cost};
    if (time < 0 || !cells->width)
        return add_cell(cells, cell);

    uint64_t length = cells->end - cells->start;
    uint64_t at = min_u64(max_u64(time, cells->start) - cells->start, length);
    uint64_t end = at + min_u64(min_u64(duration, cost.period), length - at);
    cell.slice = (uint32_t)(at / cells->width + 1);
    for (; cell.slice * cells->width < end; at = cell.slice++ * cells->width) {
        cell.cost.period = cell.slice * cells->width - at;
        if (!add_cell(cells, cell))
            return false;
        cell.cost = cost = (struct cost){0, cost.period - cell.cost.period};
        cell.entering = 1;
    }
    return add_cell(cells, cell);
}

bool time_cells_group(struct time_cells *cells)
{
    if (!cells->list.count)
        return true;
    __typeof__(cells->list) grouped = {0};
    if (!vector_reserve(&grouped, cells->list.count))
        return false;
    // The last cell is a sample's even under wall time, where the waits come first.
    struct cost latest = cells->list.items[cells->list.count - 1].cost;
    cells->period = latest.period / max_u64(latest.samples, 1);

    // A tally's entry is first its count, then its next free place, and so ends as its last cell.
    uint32_t *places = cells->last.items;
    vector_each (place, &cells->last)
        *place = 0;
    vector_each (cell, &cells->list)
        places[cell->tally]++;
    vector_each (place, &cells->last) {
        uint32_t count = *place;
        *place = (uint32_t)grouped.count;
        grouped.count += count;
    }
    vector_each (cell, &cells->list)
        grouped.items[places[cell->tally]++] = *cell;
    vector_free(&cells->list);
    cells->list = grouped;
    return true;
}

bool time_cells_can_coarsen(const struct time_cells *cells)
{
    return cells->width && (cells->end - cells->start) / cells->width / 2 >= FEWEST_SLICES;
}

void time_cells_coarsen(struct time_cells *cells)
{
    size_t count = cells->list.count;
    cells->width *= 2;
    cells->was_coarsened = true;
    cells->list.count = 0;
    vector_each (last, &cells->last)
        *last = 0;
    for (size_t i = 0; i < count; i++) {
        struct time_cell cell = cells->list.items[i];
        cell.entering *= cell.slice % 2; // into a second half, they come from the first
        cell.slice = (cell.slice + 1) / 2;
        put(cells, cell);
    }
}

void time_cells_deinit(struct time_cells *cells)
{
    vector_free(&cells->list);
    vector_free(&cells->last);
}
