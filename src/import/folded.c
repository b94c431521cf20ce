#include "import/folded.h"

#define FORM \
    "a stack and a count, as in `outer;inner 12`, with a whole count below 2^63 in digits alone"

// FlameGraph's marks, and async-profiler's for interpreted and C1 code.
static const struct {
    const char *mark, *dso;
} marks[] = {
    {"_[k]", "[kernel.kallsyms]"},
    {"_[j]", "[JIT]"},
    {"_[i]", NULL}, // inlined, and so in its caller's DSO
    {"_[0]", "[JIT]"},
    {"_[1]", "[JIT]"},
};

bool folded_split(struct cursor line, struct cursor *stack, struct cursor *count)
{
    *count = drop_last_word(&line);
    *stack = line;
    struct cursor digits = *count;
    drop_start(&digits, "-");
    return is_made_of(digits, "0123456789.,") && *digits.at != '.' && *digits.at != ',' &&
           !ends_with(digits, ".") && !ends_with(digits, ",");
}

// `12.0` is whole, but `12.000` may be twelve thousand.
static bool read_count(struct cursor count, int64_t *number)
{
    const unsigned char *point = find_text(count, ".");
    if (point && count.end - point != 4 && is_made_of(between(point + 1, count.end), "0"))
        count.end = point;
    return read_number(count, number);
}

static bool push_frame(struct importer *importer, struct cursor name, uint32_t *last_dso_id)
{
    struct named_frame frame = {0};
    for (size_t i = 0; ends_with(name, "]") && i < COUNT_OF(marks); i++) {
        if (!drop_end(&name, marks[i].mark))
            continue;
        frame.is_inlined = !marks[i].dso;
        if (frame.is_inlined)
            frame.dso_id = *last_dso_id;
        else if (!names_dso(&importer->names, over_string(marks[i].dso), NULL, 0, &frame.dso_id))
            return false;
        break;
    }
    *last_dso_id = frame.dso_id;
    return (frame.name = names_keep(&importer->names, name)) &&
           importer_push(importer, names_frame(&importer->names, &frame));
}

static bool push_frames(struct importer *importer, struct cursor stack)
{
    for (uint32_t dso_id = 0; cursor_left(&stack);) {
        const unsigned char *separator = memchr(stack.at, ';', cursor_left(&stack));
        struct cursor name = trimmed(between(stack.at, separator ? separator : stack.end));
        if (cursor_left(&name) && !push_frame(importer, name, &dso_id))
            return false;
        stack.at = separator ? separator + 1 : stack.end;
    }
    importer_reverse_stack(importer);
    return true;
}

// A name may end in a number, but not those of all lines.
static bool has_two_counts(const struct source *source)
{
    size_t nested = 0;
    struct cursor line, stack, count;
    for (struct cursor text = source_ahead(source); source_split_line(source, &text, &line);) {
        line = trimmed(line);
        if (starts_with(line, "#") || !folded_split(line, &stack, &count))
            continue;
        if (!folded_split(stack, &stack, &count))
            return false;
        nested += find_text(stack, ";") != NULL;
    }
    return nested > 1;
}

bool folded_read(struct importer *importer)
{
    struct source *source = importer->source;
    struct error *err = importer->err;
    if (has_two_counts(source))
        return source_fail(source, err,
                           "its stacks have two counts each, as difffolded.pl writes them. Import "
                           "the two profiles, and compare them with `cpquery diff`");
    struct imported_sample sample = {.time = -1, .cpu = -1};
    sample.event_id =
        importer_event(importer, "samples", "count", (event_part_row){.position = integer_cell(0)});
    bool ok = sample.event_id;
    for (struct cursor line, stack, count; ok && source_next_line(source, &line, err);) {
        line = trimmed(line);
        drop_start(&line, BYTE_ORDER_MARK); // of files that were joined
        if (!cursor_left(&line) || starts_with(line, "#"))
            continue;
        if (!folded_split(line, &stack, &count) || !read_count(count, &sample.period)) {
            ok = source_skip_line(source, line, FORM, err);
        } else {
            source->read_lines++;
            ok = push_frames(importer, stack) && importer_take_stack(importer, false, &sample) &&
                 importer_sample(importer, &sample);
        }
    }
    return ok && !source->failed;
}
