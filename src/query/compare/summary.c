#include "query/compare/summary.h"

#include "base/utf8.h"
#include "query/formats/markdown.h"

#include <math.h>

enum {
    FEW_RUNS = 5,
};

void append_cost(struct text *text, const struct wording *wording, double cost, bool with_sign)
{
    static const char *const times[] = {" ns", " us", " ms", " s"}, *const counts[] = {"", "k", "M",
                                                                                       "G"};
    size_t unit = 0;
    for (; fabs(cost) >= 999.5 && unit + 1 < COUNT_OF(times); unit++)
        cost /= 1000;
    int places = fabs(cost) >= 99.95 || (!unit && cost == round(cost)) ? 0
                 : fabs(cost) >= 9.995                                 ? 1
                                                                       : 2;
    text_format(text, "%s%.*f%s", with_sign && cost > 0 ? "+" : "", places, cost,
                cost == 0 ? "" : (wording->is_time ? times : counts)[unit]);
}

void append_estimate(struct text *text, const struct wording *wording,
                     const struct estimate *estimate)
{
    append_cost(text, wording, estimate->mean, false);
    if (!isnan(estimate->spread) && estimate->mean > 0)
        text_format(text, " \xc2\xb1%.1f%%", 100 * estimate->spread / estimate->mean);
}

void append_growth(struct text *text, double percent)
{
    if (isinf(percent))
        text_append_string(text, "new");
    else
        text_format(text, "%+.1f%%", percent);
}

void append_p_value(struct text *text, double p)
{
    if (p < 0.001)
        text_append_string(text, "<0.001");
    else
        text_format(text, "%.3f", p);
}

static void append_name(struct text *text, const struct wording *wording, const char *name)
{
    (wording->is_markdown ? markdown_append_code : text_append_printable)(text, name);
}

void summarise_totals(const struct gate *gate, const struct wording *wording, struct text *lines)
{
    const struct comparison *comparison = gate->comparison;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct observed *whole = &comparison->whole.self[side];
        size_t runs = comparison->runs[side].count;
        text_append_string(lines, side == BEFORE ? "Before: " : "After:  ");
        append_cost(lines, wording, whole->sum, false);
        text_append_string(lines, " of ");
        append_name(lines, wording, *wording->event ? wording->event : "nothing");
        text_format(lines, " in %zu recording%s", runs, runs == 1 ? "" : "s");
        if (runs > 1) {
            struct estimate each = estimate_from(whole, comparison->runs[side]);
            text_append_string(lines, ", ");
            append_estimate(lines, wording, &each);
            text_append_string(lines, " each");
        }
        if (side == AFTER && comparison->whole.self[BEFORE].sum > 0) {
            text_append_string(lines, " (");
            append_growth(lines, gate_judge(gate, &comparison->whole).growth);
            text_append_string(lines, ")");
        }
        text_append_string(lines, "\n");
    }
}

void summarise_limits(const struct gate *gate, bool is_gate, struct text *lines)
{
    const struct runs *runs = gate->comparison->runs;
    if (!runs[BEFORE].are_apart && !runs[AFTER].are_apart)
        text_format(lines,
                    "One run on a side tells only the sampling error, not how much runs vary: "
                    "merge %d or more for each side.\n",
                    FEW_RUNS);
    else if (!runs[BEFORE].are_apart || !runs[AFTER].are_apart)
        text_append_string(lines, "One run on a side tells only the sampling error: that side is "
                                  "taken to vary as much as the other.\n");
    double least = gate_least_growth(gate);
    if (is_gate && isfinite(least) && least > gate->allowed_percent)
        text_format(lines,
                    "Too few runs for a growth of %g%% to reach significance: with these, the "
                    "whole must grow by %.1f%%.\n",
                    gate->allowed_percent, least);
}

static void append_finding(struct text *lines, const struct wording *wording,
                           const struct compared *cost, const struct finding *finding)
{
    text_append_string(lines,
                       finding->kind == FINDING_REGRESSION ? "Regression: " : "Within chance: ");
    if (cost->function)
        append_name(lines, wording, cost->function);
    else
        text_append_string(lines, "the whole");
    text_append_string(lines, ", ");
    append_growth(lines, finding->growth);
    text_append_string(lines, " (");
    append_cost(lines, wording, finding->difference.change, true);
    text_append_string(lines, finding->p_value < 0.001 ? ", p " : ", p = ");
    append_p_value(lines, finding->p_value);
    text_append_string(lines, ")\n");
}

bool summarise_verdict(const struct gate *gate, const struct wording *wording, struct text *lines)
{
    const struct comparison *comparison = gate->comparison;
    size_t regressions = 0, doubtful = 0;
    for (size_t i = 0; i <= comparison->functions.count; i++) {
        const struct compared *cost = i ? &comparison->functions.items[i - 1] : &comparison->whole;
        struct finding finding = gate_judge(gate, cost);
        regressions += finding.kind == FINDING_REGRESSION;
        doubtful += i && finding.kind == FINDING_WITHIN_CHANCE;
        if (finding.kind == FINDING_REGRESSION || (!i && finding.kind == FINDING_WITHIN_CHANCE))
            append_finding(lines, wording, cost, &finding);
    }
    if (!regressions)
        text_format(lines, "No regression above %g%% in the whole or in %zu function%s.\n",
                    gate->allowed_percent, gate->tests - 1, gate->tests == 2 ? "" : "s");
    if (doubtful)
        text_format(lines, "%zu function%s grew by more than %g%%, but within chance.\n", doubtful,
                    doubtful == 1 ? "" : "s", gate->allowed_percent);
    return regressions;
}
