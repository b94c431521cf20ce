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
    double grain = observed->samples ? observed->sum / (double)observed->samples : 0;
    return (struct estimate){
        .mean = observed->sum / count,
        .spread = runs.are_apart && runs.count > 1 ? sqrt(squares / (count - 1)) : NAN,
        .sampling =
            grain * sqrt((double)observed->samples) / count, // a count is taken to be Poisson
        .grain = grain,
        .runs = (size_t)count,
    };
}

struct difference difference_of(const struct estimate *before, const struct estimate *after)
{
    struct difference difference = {after->mean - before->mean,
                                    hypot(before->sampling, after->sampling), INFINITY};
    const struct estimate *known = isnan(before->spread) ? after : before,
                          *other = known == before ? after : before;
    if (isnan(known->spread))
        return difference;

    // Runs that agree to the sample have a spread too, below what counting can show.
    double least =
        known->spread > 0 || other->spread > 0 ? 0 : fmax(before->grain, after->grain) / sqrt(12);
    double a = pow(fmax(known->spread, least), 2) / (double)known->runs;
    if (isnan(other->spread)) {
        // That side is taken to vary as much as the known one.
        difference.error =
            sqrt(a + fmax(a * (double)known->runs / (double)other->runs, pow(other->sampling, 2)));
        difference.freedom = (double)known->runs - 1;
        return difference;
    }
    double b = pow(fmax(other->spread, least), 2) / (double)other->runs;
    difference.error = sqrt(a + b);
    if (a + b > 0)
        difference.freedom =
            pow(a + b, 2) / (a * a / ((double)known->runs - 1) + b * b / ((double)other->runs - 1));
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

double p_value(const struct difference *difference, size_t tests)
{
    if (!(fabs(difference->change) > 0))
        return 1;
    return fmin(1, (double)tests * upper_tail(fabs(difference->change) / difference->error,
                                              difference->freedom));
}

double least_change(const struct difference *difference, size_t tests, double p)
{
    double low = 0, high = 1e9;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *((double)tests * upper_tail(middle, difference->freedom) > p ? &low : &high) = middle;
    }
    return high * difference->error;
}
