#include "query/compare/statistics.h"

#include <math.h>

enum {
    MOST_TERMS = 400,
    NEARLY_NORMAL = 10000, // degrees of freedom
    HALVINGS = 60,
};

void observed_add(struct observed *observed, double cost, uint64_t samples)
{
    double distance = cost - observed->mean;
    observed->sum += cost;
    observed->samples += samples;
    observed->mean += distance / ++observed->count;
    observed->squares += distance * (cost - observed->mean);
}

struct estimate estimate_from(const struct observed *observed, struct runs runs)
{
    double count = (double)max_u64(runs.count, 1), absent = count - observed->count;
    double squares =
        observed->squares + observed->mean * observed->mean * observed->count * absent / count;
    double grain =
        runs.are_sampled && observed->samples ? observed->sum / (double)observed->samples : 1;
    return (struct estimate){
        .mean = observed->sum / count,
        .spread = runs_apart(runs) > 1 ? sqrt(squares / (count - 1)) : NAN,
        .sampling = sqrt(grain * observed->sum) / count, // a count is taken to be Poisson
        .grain = grain,
        .runs = runs_apart(runs),
    };
}

struct difference difference_of(const struct estimate *before, const struct estimate *after,
                                double unevenness)
{
    struct difference difference = {.change = after->mean - before->mean,
                                    .error = hypot(before->sampling, after->sampling)};
    const struct estimate *more = before->runs > after->runs ? before : after,
                          *fewer = more == before ? after : before;
    if (isnan(more->spread))
        return difference;

    double least = least_variance(before, after);
    double of_more = fmax(pow(more->spread, 2), least);
    double of_fewer = fmax(pow(isnan(fewer->spread) ? fewer->sampling : fewer->spread, 2),
                           fewer->runs < more->runs ? unevenness * of_more : least);
    double a = of_more / (double)more->runs, b = of_fewer / (double)fewer->runs;
    difference.error = sqrt(a + b);
    difference.variances = of_more + of_fewer;
    // Satterthwaite's, where both variances rest on the larger side's runs.
    difference.freedom = (double)(more->runs - 1) * pow(a + b, 2) / (a * a + b * b);
    return difference;
}

// The regularised incomplete beta function, by the continued fraction of DLMF 8.17.22, summed from
// its far end. That converges quickly below the distribution's mean; above it, symmetry serves.
static double incomplete_beta(double x, double a, double b)
{
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);
    double fraction = 1;
    for (int term = MOST_TERMS; term > 0; term--) {
        double m = floor(term / 2.0);
        double d = term % 2 ? -(a + m) * (a + b + m) / ((a + 2 * m) * (a + 2 * m + 1))
                            : m * (b - m) / ((a + 2 * m - 1) * (a + 2 * m));
        fraction = 1 + d * x / fraction;
    }
    int sign;
    double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / a / fraction;
}

// The chance that Student's t exceeds a value that is not negative.
static double upper_tail(double t, double freedom)
{
    if (freedom > NEARLY_NORMAL)
        return erfc(t / sqrt(2)) / 2;
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5) / 2;
}

double p_value(const struct difference *difference)
{
    if (!(difference->freedom > 0))
        return NAN;
    return 2 * upper_tail(fabs(difference->change) / difference->error, difference->freedom);
}

double least_change(const struct difference *difference, double p)
{
    double low = 0, high = 1e9;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(2 * upper_tail(middle, difference->freedom) > p ? &low : &high) = middle;
    }
    return high * difference->error;
}

size_t runs_to_show(const struct difference *difference, double change, double p, size_t most)
{
    const double four_in_five = 0.842; // of the normal distribution lies below it
    size_t low = 2, high = most;
    while (low < high) {
        size_t runs = (low + high) / 2;
        double t = change / sqrt(difference->variances / (double)runs) - four_in_five;
        if (t > 0 && 2 * upper_tail(t, 2 * (double)(runs - 1)) < p)
            high = runs;
        else
            low = runs + 1;
    }
    return low;
}
