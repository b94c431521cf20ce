#include "query/compare/summary.h"

#include "base/utf8.h"
#include "query/formats/markdown.h"

#include <math.h>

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
    if (isnan(p))
        text_append_string(text, "-");
    else if (p < 0.001)
        text_append_string(text, "<0.001");
    else
        text_format(text, "%.3f", p);
}

static void append_name(struct text *text, const struct wording *wording, const char *name)
{
    (wording->is_markdown ? markdown_append_code : text_append_printable)(text, name);
}

void summarise_totals(const struct gate *gate, const struct wording wordings[SIDE_COUNT],
                      struct text *lines)
{
    const struct comparison *comparison = gate->comparison;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct wording *wording = &wordings[side];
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
        if (side == AFTER && wording->is_time == wordings[BEFORE].is_time &&
            comparison->whole.self[BEFORE].sum > 0) {
            text_append_string(lines, " (");
            append_growth(lines, gate_measure(gate, &comparison->whole).growth);
            text_append_string(lines, ")");
        }
        text_append_string(lines, "\n");
    }
}

void summarise_limits(const struct gate *gate, struct text *lines)
{
    const struct runs *runs = gate->comparison->runs;
    bool is_summed = (!runs[BEFORE].are_apart && runs[BEFORE].count > 1) ||
                     (!runs[AFTER].are_apart && runs[AFTER].count > 1);
    if (runs[BEFORE].are_apart && runs[AFTER].are_apart)
        return;
    text_format(lines, "%s tells only the sampling error, not how much runs vary: ",
                is_summed ? "A pulled database sums its runs, so it" : "One run on a side");
    if (runs[BEFORE].are_apart || runs[AFTER].are_apart)
        text_append_string(lines, "that side is taken to vary as much as the other.\n");
    else
        text_format(lines, "merge %d or more recordings for each side.\n", ADVISED_RUNS);
}

static void append_finding(struct text *lines, const struct gate *gate,
                           const struct wording *wording, const struct compared *cost,
                           enum verdict verdict)
{
    struct finding finding = gate_measure(gate, cost);
    text_append_string(lines, verdict == VERDICT_REGRESSED     ? "Regression: "
                              : finding.p_value < SIGNIFICANCE ? "Unconfirmed: "
                                                               : "Within chance: ");
    if (cost->function)
        append_name(lines, wording, cost->function);
    else
        text_append_string(lines, "the whole");
    text_append_string(lines, ", ");
    append_growth(lines, finding.growth);
    text_append_string(lines, " (");
    append_cost(lines, wording, finding.difference.change, true);
    if (!isnan(finding.p_value)) {
        text_append_string(lines, finding.p_value < 0.001 ? ", p " : ", p = ");
        append_p_value(lines, finding.p_value);
    }
    text_append_string(lines, ")\n");
}

static const char *row_noun(const struct gate *gate)
{
    return gate->comparison->is_grouped ? "group" : "function";
}

static void append_doubt(const struct gate *gate, struct text *lines)
{
    double most = gate_most_growth(gate);
    text_append_string(lines, "Verdict: inconclusive. ");
    if (gate->has_too_few_runs)
        text_append_string(lines, "Too few runs");
    else if (most > gate->allowed_percent)
        text_format(lines, "The whole may have grown by up to %.1f%%", most);
    else
        text_format(lines, "A %s may have grown", row_noun(gate));
    text_format(lines, "; %s %zu runs on each side would tell.\n",
                gate->runs_needed == MOST_ADVISED_RUNS ? "only more than" : "about",
                gate->runs_needed);
}

void summarise_verdict(const struct gate *gate, const struct wording *wording, struct text *lines)
{
    const struct comparison *comparison = gate->comparison;
    for (size_t i = 0; i <= comparison->functions.count; i++) {
        const struct compared *cost = i ? &comparison->functions.items[i - 1] : &comparison->whole;
        enum verdict verdict = gate_judge(gate, cost);
        if (verdict == VERDICT_REGRESSED ||
            (verdict == VERDICT_INCONCLUSIVE &&
             gate_measure(gate, cost).growth > gate->allowed_percent))
            append_finding(lines, gate, wording, cost, verdict);
    }
    if (gate->verdict == VERDICT_REGRESSED) {
        text_append_string(lines, "Verdict: regressed.\n");
        return;
    }
    if (!gate->has_too_few_runs)
        text_format(lines, "No regression above %g%% was found in the whole or in %zu %s%s.\n",
                    gate->allowed_percent, gate->tested, row_noun(gate),
                    gate->tested == 1 ? "" : "s");
    if (gate->verdict == VERDICT_PASSED)
        text_append_string(lines, "Verdict: passed.\n");
    else
        append_doubt(gate, lines);
}
