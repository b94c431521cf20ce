// Random filters, weights, keys and shapes: each report, and the query that its --sql prints,
// equals a naive recount of the items.
#include "base/text.h"
#include "support/slice_model.h"

#include <fnmatch.h>
#include <inttypes.h>

enum {
    SUMS = 4,
    MOST_KEYS = 4,
    MOST_COLUMNS = 24,
};
enum report {
    TOP,
    TREE,
    TIMELINE,
    PROCESSES,
    REPORT_COUNT
};

// A NULL or 0 is an option that is not given.
struct trial {
    struct scratch *scratch;
    enum report report;
    struct text words;
    const char *weighing, *pid, *cpu, *comm, *state, *focus, *ignore, *dso, *recording, *hide,
        *start;
    bool by_samples, hides_kernel, is_inverted;
    int64_t windows[2][2], step;
    size_t window_count, key_count;
    const char *keys[MOST_KEYS + 1];
};

struct sum {
    const char *name;
    int64_t values[SUMS];
};

struct sums {
    VECTOR(struct sum) list;
};

#define TREE_COMMAND "tree --min-percent 0"
#define FORMAT(...) arena_format(&trial->scratch->strings, __VA_ARGS__)

static void add(struct sums *sums, const char *name, const int64_t *values)
{
    size_t at = 0;
    while (at < sums->list.count && strcmp(sums->list.items[at].name, name) != 0)
        at++;
    if (at == sums->list.count)
        assert_true(vector_push(&sums->list, (struct sum){.name = name}));
    for (size_t i = 0; i < SUMS; i++)
        sums->list.items[at].values[i] += values[i];
}

static int compare_sums(const void *a, const void *b)
{
    return strcmp(((const struct sum *)a)->name, ((const struct sum *)b)->name);
}

// Frees them. Rows of zeros, such as empty slices, are left out.
static const char *spell(struct trial *trial, struct sums *sums)
{
    struct text text = {0};
    if (sums->list.count)
        qsort(sums->list.items, sums->list.count, sizeof *sums->list.items, compare_sums);
    vector_each (sum, &sums->list) {
        const int64_t *v = sum->values;
        if (v[0] || v[1] || v[2] || v[3])
            text_format(&text, "%s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", sum->name,
                        v[0], v[1], v[2], v[3]);
    }
    const char *kept = FORMAT("%s", text_string(&text));
    text_deinit(&text);
    vector_free(&sums->list);
    return kept;
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

static bool has_frame(const struct model_item *item, const char *pattern)
{
    for (size_t i = 0; i < item->depth; i++)
        if (matches(pattern, item->frames[i]))
            return true;
    return false;
}

static const char *value_of(struct trial *trial, const char *key, const struct model_item *item,
                            const char *frame)
{
    const char *values[][2] = {
        {"function", frame},
        {"dso", *frame == '['   ? frame
                : *frame == 'k' ? "[kernel.kallsyms]"
                                : "[JIT] tid 10"},
        {"process", item->process},
        {"thread", item->thread},
        {"state", item->state},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (strcmp(key, values[i][0]) == 0)
            return values[i][1];
    if (matches("[ptc][ip][du]", key))
        return FORMAT("%d", *key == 'p' ? item->pid : *key == 't' ? item->tid : item->cpu);
    return FORMAT("%s%d", *key == 'h' ? "h" : *key == 'l' ? "s" : "sketch.data#", item->recording);
}

static const char *values_of(struct trial *trial, const struct model_item *item, const char *frame)
{
    const char *values = "";
    for (size_t i = 0; i < trial->key_count; i++)
        values = FORMAT("%s;%s", values, value_of(trial, trial->keys[i], item, frame));
    return values;
}

static bool passes(struct trial *trial, const struct model_item *item)
{
    const char *own = item->depth ? item->frames[item->depth - 1] : "[no stack]";
    return (!trial->pid || item->pid == strtol(trial->pid, NULL, 10)) &&
           (!trial->cpu || strchr(trial->cpu, '0' + item->cpu)) &&
           (!trial->recording || strchr(trial->recording, '0' + item->recording)) &&
           (!trial->comm || matches(trial->comm, item->process) ||
            matches(trial->comm, item->thread)) &&
           (!trial->state || strstr(trial->state, item->state)) &&
           (!trial->dso || matches(trial->dso, value_of(trial, "dso", item, own))) &&
           (!trial->focus || has_frame(item, trial->focus)) &&
           (!trial->ignore || !has_frame(item, trial->ignore));
}

static void hide_frames(const struct trial *trial, struct model_item *item)
{
    size_t kept = 0;
    for (size_t i = 0; i < item->depth; i++)
        if (!(trial->hide && matches(trial->hide, item->frames[i])) &&
            !(trial->hides_kernel && *item->frames[i] == 'k'))
            item->frames[kept++] = item->frames[i];
    if (!kept)
        item->frames[kept++] = item->depth ? "[hidden]" : "[no stack]";
    item->depth = kept;
}

static void add_cost(struct sums *sums, const char *name, const struct model_item *item,
                     bool is_own)
{
    add(sums, name, (int64_t[]){is_own, is_own * item->period, 1, item->period});
}

static void count_top(struct trial *trial, const struct model_item *item, struct sums *sums)
{
    const char *names[MODEL_DEPTH];
    for (size_t i = item->depth; i--;) {
        names[i] = trial->key_count ? values_of(trial, item, item->frames[i])
                                    : FORMAT(";%s", item->frames[i]);
        bool is_new = true;
        for (size_t inner = i + 1; inner < item->depth; inner++)
            is_new &= strcmp(names[inner], names[i]) != 0;
        if (is_new)
            add_cost(sums, names[i], item, i + 1 == item->depth);
    }
}

static void count_tree(struct trial *trial, const struct model_item *item, struct sums *sums)
{
    if (trial->start && !has_frame(item, trial->start))
        return;
    const char *path = "";
    for (size_t i = 0; i < trial->key_count; i++) {
        path = FORMAT("%s;%s", path,
                      value_of(trial, trial->keys[i], item, item->frames[item->depth - 1]));
        add_cost(sums, path, item, false);
    }
    bool has_started = !trial->start;
    for (size_t i = 0; i < item->depth; i++) {
        const char *frame = item->frames[trial->is_inverted ? item->depth - 1 - i : i];
        if ((has_started = has_started || matches(trial->start, frame)))
            add_cost(sums, path = FORMAT("%s;%s", path, frame), item, i + 1 == item->depth);
    }
}

// The names end in |FUNCTION, until the hottest are chosen.
static void count_timeline(struct trial *trial, const struct model_item *item, bool counts,
                           struct sums *sums)
{
    const char *own = item->frames[item->depth - 1];
    int64_t at = item->time, end = at + item->duration;
    do {
        int64_t slice = at / trial->step,
                length = (int64_t)min_u64(end, (slice + 1) * trial->step) - at;
        add(sums, FORMAT("%" PRId64 "%s|%s", slice, values_of(trial, item, own), own),
            (int64_t[]){counts, counts * (item->duration ? length : item->period), length, 0});
        at += length;
    } while (at < end);
}

static void choose_hottest(struct trial *trial, struct sums *sums)
{
    struct sums chosen = {0};
    size_t weight = trial->by_samples ? 0 : 1;
    vector_each (sum, &sums->list) {
        int length = (int)strcspn(sum->name, "|") + 1;
        const struct sum *best = NULL;
        vector_each (other, &sums->list)
            if (other->values[0] && strncmp(other->name, sum->name, length) == 0 &&
                (!best || other->values[weight] > best->values[weight] ||
                 (other->values[weight] == best->values[weight] &&
                  strcmp(other->name, best->name) < 0)))
                best = other;
        bool has_key = strstr(text_string(&trial->words), "function");
        add(&chosen,
            best      ? best->name
            : has_key ? sum->name
                      : FORMAT("%.*s", length, sum->name),
            sum->values);
    }
    vector_free(&sums->list);
    *sums = chosen;
}

static void count_item(struct trial *trial, const struct model_item *item, struct sums *sums)
{
    bool counts =
        trial->weighing ? item->duration || !strcmp(trial->weighing, "--wall") : !item->duration;
    if (trial->report == TIMELINE && (counts || item->duration))
        count_timeline(trial, item, counts, sums);
    else if (counts && trial->report == TOP)
        count_top(trial, item, sums);
    else if (counts && trial->report == TREE)
        count_tree(trial, item, sums);
    else if (counts)
        for (int pid = item->pid; pid; pid -= 10)
            add_cost(sums, FORMAT(";%d;sketch.data#%d", pid, item->recording), item,
                     pid == item->pid);
}

static struct sums recount(struct trial *trial, const struct slice_model *model)
{
    struct sums sums = {0};
    vector_each (whole, &model->items) {
        for (size_t i = 0; passes(trial, whole) && i < max_u64(1, trial->window_count); i++) {
            struct model_item item = *whole;
            int64_t last = trial->window_count ? trial->windows[i][1] : INT64_MAX;
            item.time = (int64_t)max_u64(item.time, trial->windows[i][0]);
            int64_t length = (int64_t)min_u64(whole->time + whole->duration, last) - item.time;
            if (whole->duration)
                item.period = item.duration = length;
            hide_frames(trial, &item);
            if (length >= (whole->duration > 0))
                count_item(trial, &item, &sums);
        }
    }
    if (trial->report == TIMELINE)
        choose_hottest(trial, &sums);
    return sums;
}

struct row {
    const char *names[MOST_COLUMNS], *cells[MOST_COLUMNS];
};

static const char *cell(const struct row *row, const char *name)
{
    size_t column = 0;
    while (row->names[column] && strcmp(row->names[column], name) != 0)
        column++;
    assert_non_null(row->cells[column]);
    return row->cells[column];
}

static int64_t number(const struct row *row, const char *name)
{
    return strtoll(cell(row, name), NULL, 10);
}

// `paths` has the tree's latest path of each depth.
static void read_row(struct trial *trial, const struct row *row, const char **paths,
                     struct sums *sums)
{
    const char *name = "";
    for (size_t i = 0; trial->report != TREE && i < trial->key_count; i++)
        name = FORMAT("%s;%s", name, cell(row, trial->keys[i]));
    if (trial->report == TIMELINE) {
        int64_t slice = (int64_t)(strtod(cell(row, "start"), NULL) * 1e9 + 1) / trial->step;
        add(sums, FORMAT("%" PRId64 "%s|%s", slice, name, cell(row, "function")),
            (int64_t[]){number(row, "samples"), number(row, "period"), number(row, "waiting_ns"),
                        0});
        return;
    }
    if (trial->report == TREE)
        name = paths[number(row, "depth")] =
            FORMAT("%s;%s", paths[number(row, "depth") - 1], cell(row, "function"));
    else if (trial->report == PROCESSES)
        name = FORMAT(";%s;%s", cell(row, "pid"), cell(row, "recording"));
    else if (!trial->key_count)
        name = FORMAT(";%s", cell(row, "function"));
    add(sums, name,
        (int64_t[]){number(row, "self_samples"), number(row, "self_period"),
                    number(row, "total_samples"), number(row, "total_period")});
}

// No name here has a comma, so no cell is quoted.
static const char *ask(struct trial *trial, const char *how)
{
    char *lines = arena_copy_string(
        &trial->scratch->strings,
        scratch_run(trial->scratch, "cpquery out.db %s %s", text_string(&trial->words), how));
    const char *paths[MODEL_DEPTH + MOST_KEYS + 2] = {""};
    struct sums sums = {0};
    struct row row = {0};
    for (char *line; (line = strsep(&lines, "\r\n"));) {
        bool is_heading = !row.names[0];
        if (!*line)
            continue;
        for (size_t column = 0; line; column++)
            (is_heading ? row.names : row.cells)[column] = strsep(&line, ",");
        if (!is_heading)
            read_row(trial, &row, paths, &sums);
    }
    return spell(trial, &sums);
}

// One time in `odds`, adds the option with one of the values, which are separated by blanks.
static const char *maybe(struct trial *trial, struct random *random, uint64_t odds,
                         const char *option, const char *values)
{
    if (random_below(random, odds))
        return NULL;
    const char *chosen = "";
    char *rest = arena_copy_string(&trial->scratch->strings, values);
    for (uint64_t count = 1; rest; count++) {
        const char *value = strsep(&rest, " ");
        chosen = random_below(random, count) ? chosen : value;
    }
    text_format(&trial->words, " %s '%s'", option, chosen);
    return chosen;
}

static void choose_filters(struct trial *trial, struct random *random)
{
    trial->weighing = maybe(trial, random, 2, "", "--wall --off-cpu");
    trial->by_samples = maybe(trial, random, 4, "", "--samples");
    trial->pid = maybe(trial, random, 7, "--pid", "10 20");
    trial->cpu = maybe(trial, random, 7, "--cpu", "0 1-2 0,2");
    trial->comm = maybe(trial, random, 5, "--comm", "app child reader *er");
    trial->focus = maybe(trial, random, 4, "--focus", "main pa* kcopy");
    trial->ignore = maybe(trial, random, 5, "--ignore", "walk pa[r]se k*");
    trial->dso = maybe(trial, random, 7, "--dso", "*kernel* *JIT*");
    trial->recording = maybe(trial, random, 5, "", "--host=h1 --label=side=s2 --recording=2");
    if (trial->weighing)
        trial->state = maybe(trial, random, 5, "--state", "sleeping preempted,running blocked");
    trial->window_count = random_below(random, 3);
    for (size_t i = 0; i < trial->window_count; i++) {
        int64_t *window = trial->windows[i];
        window[0] = (int64_t)(70 * i + random_below(random, 30)) * MODEL_TICK;
        window[1] = window[0] + (int64_t)(1 + random_below(random, 39)) * MODEL_TICK;
        text_format(&trial->words, "%s+%" PRId64 "ns,+%" PRId64 "ns", i ? "' '" : " --time ",
                    window[0], window[1]);
    }
}

static bool has_key(const struct trial *trial, const char *key)
{
    for (size_t i = 0; i < trial->key_count; i++)
        if (strcmp(trial->keys[i], key) == 0)
            return true;
    return false;
}

static void choose_shape(struct trial *trial, struct random *random)
{
    static const char *const keys[] = {"function", "dso",       "process",   "thread",
                                       "pid",      "tid",       "cpu",       "state",
                                       "host",     "recording", "label:side"};
    trial->hide = maybe(trial, random, 3, "--hide", "main pa* kentry *a*");
    trial->hides_kernel = maybe(trial, random, 4, "", "--no-kernel");
    if (trial->report == TREE) {
        trial->is_inverted = maybe(trial, random, 3, "", "--inverted");
        trial->start = maybe(trial, random, 3, "", "walk pa* kcopy");
    }
    for (uint64_t tries = random_below(random, MOST_KEYS + 1); tries--;) {
        const char *key = keys[random_below(random, COUNT_OF(keys))];
        if (has_key(trial, key))
            continue;
        text_format(&trial->words, "%s%s", trial->key_count ? "," : " --by ", key);
        trial->keys[trial->key_count++] = key;
    }
    if ((has_key(trial, "pid") || has_key(trial, "tid")) && !has_key(trial, "host") &&
        !has_key(trial, "recording"))
        trial->keys[trial->key_count++] = "recording";
}

// `folded` has the tree's paths that have a cost of their own.
static void check_folded(struct trial *trial, struct sums *tree)
{
    vector_each (sum, &tree->list)
        *sum = (struct sum){sum->name, {sum->values[trial->by_samples ? 0 : 1]}};
    const char *words = text_string(&trial->words) + strlen(TREE_COMMAND);
    char *lines = arena_copy_string(&trial->scratch->strings,
                                    scratch_run(trial->scratch, "cpquery out.db folded %s", words));
    struct sums folded = {0};
    for (char *line; *(line = strsep(&lines, "\n"));) {
        const char *weight = strrchr(line, ' ');
        add(&folded, FORMAT(";%.*s", (int)(weight - line), line),
            (int64_t[SUMS]){strtoll(weight, NULL, 10)});
    }
    assert_string_equal(spell(trial, &folded), spell(trial, tree));
}

static void run_trial(struct scratch *scratch, const struct slice_model *model,
                      struct random *random, size_t *filled)
{
    static const char *const commands[] = {"top", TREE_COMMAND, "timeline", "processes"};
    struct trial trial = {.scratch = scratch,
                          .report = (enum report)random_below(random, REPORT_COUNT)};
    text_append_string(&trial.words, commands[trial.report]);
    choose_filters(&trial, random);
    if (trial.report != PROCESSES)
        choose_shape(&trial, random);
    if (trial.report == TIMELINE) {
        trial.step = (int64_t)(1 + random_below(random, 30)) * MODEL_TICK / 2;
        text_format(&trial.words, " --step %" PRId64 "ns", trial.step);
    }
    struct sums sums = recount(&trial, model);
    const char *expected = spell(&trial, &sums);
    *filled += *expected != '\0';
    static const char *const ways[] = {"--format csv",
                                       "-n 0 --sql | sqlite3 -bail -header -separator , out.db"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const char *answer = ask(&trial, ways[i]);
        if (strcmp(answer, expected) != 0)
            fail_msg("%s %s gave\n%s\nand not\n%s", text_string(&trial.words), ways[i], answer,
                     expected);
    }
    if (trial.report == TREE && !trial.start && !trial.is_inverted) {
        sums = recount(&trial, model);
        check_folded(&trial, &sums);
    }
    text_deinit(&trial.words);
}

static void reports_equal_a_recount(void **state)
{
    const char *asked = getenv("TRIALS");
    size_t trials = asked ? strtoul(asked, NULL, 10) : 60, filled = 0;
    struct random random = {14};
    struct slice_model model = {0};
    slice_model_export(&model, *state, &random, "out.db");
    for (size_t i = 0; i < trials; i++)
        run_trial(*state, &model, &random, &filled);
    assert_true(filled > trials / 2);
    vector_free(&model.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(reports_equal_a_recount)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
