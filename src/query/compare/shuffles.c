#include "query/compare/shuffles.h"

#include "base/containers/hash_table.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_CHOICES = 1000, // of more, so many are drawn
};

#define MARGIN 1.25 // of the t-statistic
#define ROUNDING 1e-9

double count_choices(size_t before_runs, size_t after_runs)
{
    double count = 1;
    for (size_t i = 1; i <= after_runs && count <= MOST_CHOICES; i++)
        count = count * (double)(before_runs + i) / (double)i;
    return count;
}

double standardise(struct run_table *table, size_t cost, double least_variance)
{
    size_t runs = table->before_runs + table->after_runs, step = table->costs;
    double *cells = table->cells + cost, mean = 0, correlation = 0;
    double squares = least_variance * (double)(runs - 2);
    for (size_t run = 0; run < runs; run++)
        mean += cells[run * step] / (double)runs;
    for (size_t run = 0; run < runs; run++)
        squares += pow(cells[run * step] - mean, 2);
    double scale = sqrt(squares * (double)(table->before_runs * table->after_runs) / (double)runs);
    for (size_t run = 0; run < runs; run++) {
        cells[run * step] = (cells[run * step] - mean) / scale;
        correlation += run < table->before_runs ? 0 : cells[run * step];
    }
    return correlation;
}

// The after side is the first of `chosen`.
static double greatest_correlation(const struct run_table *table, const size_t *chosen,
                                   double *sums)
{
    double greatest = 0;
    for (size_t i = 0; i < table->after_runs; i++) {
        const double *cells = table->cells + chosen[i] * table->costs;
        for (size_t cost = 0; cost < table->costs; cost++)
            sums[cost] += cells[cost];
    }
    for (size_t cost = 0; cost < table->costs; cost++) {
        greatest = sums[cost] > greatest ? sums[cost] : greatest;
        sums[cost] = 0;
    }
    return greatest;
}

// In lexical order, in which the true choice is the last.
static void choose_next(const struct run_table *table, size_t *chosen)
{
    size_t at = table->after_runs - 1;
    while (at && chosen[at] == table->before_runs + at)
        at--;
    for (chosen[at++]++; at < table->after_runs; at++)
        chosen[at] = chosen[at - 1] + 1;
}

// The draws are the same each time, so the same runs get the same verdict.
static void choose_at_random(const struct run_table *table, size_t *chosen, uint64_t *draws)
{
    size_t runs = table->before_runs + table->after_runs;
    for (size_t i = 0; i < table->after_runs && i < runs; i++) {
        size_t other = i + hash_integer(hash_integer(++*draws)) % (runs - i), run = chosen[other];
        chosen[other] = chosen[i];
        chosen[i] = run;
    }
}

static int descending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left < right) - (left > right);
}

bool correlation_to_exceed(const struct run_table *table, double share, double *correlation)
{
    size_t runs = table->before_runs + table->after_runs;
    double all = count_choices(table->before_runs, table->after_runs), others[MOST_CHOICES] = {0};
    size_t count = (size_t)fmin(all, MOST_CHOICES), *chosen = calloc(runs, sizeof *chosen);
    double *sums = calloc(table->costs + 1, sizeof *sums);
    bool ok = chosen && sums;
    uint64_t draws = 0;
    for (size_t run = 0; ok && run < runs; run++)
        chosen[run] = run;
    for (size_t i = 0; ok && i + 1 < count; i++) {
        if (all > MOST_CHOICES)
            choose_at_random(table, chosen, &draws);
        else if (i)
            choose_next(table, chosen);
        others[i] = greatest_correlation(table, chosen, sums);
    }
    free(chosen);
    free(sums);
    qsort(others, count - 1, sizeof *others, descending);
    size_t allowed = (size_t)(share * (double)count + ROUNDING); // the true choice among them
    double r = others[allowed ? allowed - 1 : 0];
    // The t-statistic is in proportion to r / sqrt(1 - r * r).
    *correlation = ROUNDING + (allowed ? r : MARGIN * r / sqrt(1 + (MARGIN * MARGIN - 1) * r * r));
    return ok;
}
