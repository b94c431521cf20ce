// Nearly all lines are frames, and most have been seen before. So a chain is first looked up as a
// whole, and then each of its lines as it stands. Only a new line is parsed.
#include "import/perf_script.h"

#include "base/containers/hash.h"
#include "import/known_chains.h"
#include "import/known_lines.h"
#include "import/script_events.h"
#include "import/script_payload.h"
#include "stacks/chain.h"
#include "stacks/landmarks.h"

#define FORM "part of a sample as `perf script` prints it"

// A frame of the sample at hand, with what its source line adds.
struct listed_frame {
    struct known_line *known;
    const char *file;
    uint32_t line;
    bool is_inlined;
};

enum script_state {
    BETWEEN_SAMPLES,
    AFTER_HEADER,
    IN_CHAIN,
    AFTER_CHAIN, // and a blank line
    ASTRAY,      // after an unreadable line, so that frames may be another sample's
};

// What the look from a sample's leaf to the next sample has found.
struct chain_ahead {
    uint64_t end;    // the number of the last line that was looked at
    uint64_t unread; // lines before
    bool has_key;
    struct chain_key key;
    struct known_chain chain;
};

struct script {
    struct importer *importer;
    enum script_mark mark;
    struct script_events events;
    struct known_lines lines;
    struct known_chains chains;
    uint64_t cuts[SCRIPT_CUT_COUNT];

    enum script_state state;
    struct imported_sample sample; // its event is 0 if there is none
    VECTOR(struct listed_frame) frames;
    bool has_chain, is_broken_off, may_be_broken_off;
    struct text payload;
    struct chain_ahead ahead;
};

static bool list_frame(struct script *script, struct known_line *known)
{
    if (!known)
        return false;
    if (UNLIKELY(script->frames.count == MOST_FRAMES))
        return importer_fail_too_deep(script->importer);
    return vector_push(&script->frames,
                       (struct listed_frame){known, NULL, 0, known->named.is_inlined}) ||
           fail_no_memory(script->importer->err);
}

// Inlined functions share an address with the function that they are in, which alone names the DSO.
// perf marks that one as inlined too if the debug information has another name for it.
static bool push_frames(struct script *script, size_t *physical_count)
{
    struct importer *importer = script->importer;
    const struct listed_frame *frames = script->frames.items;
    for (size_t at = 0, outer = 0; at < script->frames.count; at++) {
        struct known_line *known = frames[at].known;
        if (LIKELY(!frames[at].is_inlined && !frames[at].file)) {
            if (UNLIKELY(!known->frame))
                known->frame = names_frame(&importer->names, &known->named);
            ++*physical_count;
            if (!importer_push(importer, known->frame))
                return false;
            continue;
        }
        for (outer = max_u64(outer, at);
             frames[outer].is_inlined && outer + 1 < script->frames.count &&
             frames[outer + 1].known->named.address == known->named.address;)
            outer++;
        struct named_frame named = known->named;
        named.dso_id = frames[outer].known->named.dso_id;
        named.is_inlined = outer > at;
        named.file = frames[at].file;
        named.line = frames[at].line;
        *physical_count += outer == at;
        if (!importer_push(importer, names_frame(&importer->names, &named)))
            return false;
    }
    return true;
}

static enum landmark landmark_of(const struct listed_frame *frame)
{
    struct symbol symbol = {.name = frame->known->named.name};
    return landmark_at(
        &(struct location){.dso = &(struct dso){.code = CODE_USER}, .symbol = &symbol});
}

static bool reaches_start(const struct script *script)
{
    const struct listed_frame *end = script->frames.items + script->frames.count;
    return script->frames.count >= 2 &&
           (landmark_of(end - 1) == LANDMARK_START || landmark_of(end - 2) == LANDMARK_MAIN);
}

// Sets the sample's path and leaf from its frames.
static bool follow_frames(struct script *script, enum script_cut *cut)
{
    struct importer *importer = script->importer;
    const struct listed_frame *frames = script->frames.items;
    size_t count = script->frames.count, length = 0;
    bool has_end_mark = count > 1 && frames[count - 1].known->named.address == UINT64_MAX;
    script->frames.count -= has_end_mark;
    if (!push_frames(script, &length))
        return false;
    // The kernel's limit is also that of `perf script` itself.
    bool is_full =
        length == DEFAULT_KERNEL_LIMIT || (length && length == (size_t)script->events.chain_limit);
    if (script->is_broken_off)
        *cut = SCRIPT_CUT_BY_DAMAGE;
    else if ((has_end_mark || is_full) && !reaches_start(script))
        *cut = has_end_mark ? SCRIPT_CUT_IN_UNWINDING : SCRIPT_CUT_AT_LIMIT;
    // Lines live on nodes, so with one, a sample that has no chain needs a node too.
    if (!count || script->has_chain || frames[0].file)
        return importer_take_stack(importer, *cut, &script->sample);
    script->sample.leaf = importer->stack.items[0];
    importer->stack.count = 0;
    return true;
}

static bool find_path(struct script *script)
{
    struct importer *importer = script->importer;
    const struct source *source = importer->source;
    struct known_chain *chain = &script->ahead.chain;
    if (chain->path) {
        script->sample.path = chain->path;
        script->sample.leaf = importer->profile.counted.tree.nodes.items[chain->path].frame;
        return true;
    }
    uint64_t cut_by_option = importer->cut_by_option;
    if (!follow_frames(script, &chain->cut))
        return false;
    chain->path = script->sample.path;
    bool follows_from_text = script->ahead.has_key && source->line_number == script->ahead.end &&
                             source->unread.count == script->ahead.unread &&
                             !script->frames.items[0].is_inlined &&
                             importer->cut_by_option == cut_by_option;
    return !follows_from_text || known_chains_add(&script->chains, script->ahead.key, *chain) ||
           fail_no_memory(importer->err);
}

static bool finish_sample(struct script *script)
{
    struct importer *importer = script->importer;
    struct imported_sample *sample = &script->sample;
    script->state = BETWEEN_SAMPLES;
    if (!sample->event_id)
        return true;
    if (script->frames.count) {
        sample->ip = script->frames.items[0].known->named.address;
        sample->offset = script->frames.items[0].known->offset & INT64_MAX;
    }
    struct cursor payload =
        cursor_over(text_string(&script->payload), script->payload.length, false);
    bool ok = find_path(script) && importer_sample(importer, sample) &&
              script_add_payload(importer, payload);
    script->cuts[script->ahead.chain.cut]++;
    script->ahead = (struct chain_ahead){.end = script->ahead.end};
    sample->event_id = 0;
    known_lines_limit(&script->lines);
    return ok;
}

static bool start_sample(struct script *script, const struct script_header *header)
{
    struct importer *importer = script->importer;
    script->state = AFTER_HEADER;
    script->frames.count = 0;
    script->has_chain = script->is_broken_off = script->may_be_broken_off = false;
    script->sample = (struct imported_sample){.time = header->time, .cpu = header->cpu};
    const struct script_event *event =
        script_find_event(&script->events, importer, header, &script->sample);
    struct sighting seen = {header->pid, header->tid, NULL, header->time};
    if (!event ||
        (cursor_left(&header->comm) && !(seen.name = names_keep(&importer->names, header->comm))))
        return false;
    text_clear(&script->payload);
    if (event->has_payload)
        text_append(&script->payload, header->payload.at, cursor_left(&header->payload));
    if (script->payload.failed || !threads_note(&importer->threads, seen, &script->sample.ids))
        return fail_no_memory(importer->err);

    if (!cursor_left(&header->frame))
        return true;
    // Under another seed, since as a line of its own the same text may be no frame.
    struct script_frame frame;
    uint64_t hash = hash_bytes(header->frame.at, cursor_left(&header->frame), 1);
    struct known_line *known = known_lines_find(&script->lines, header->frame, hash);
    return (!known && !script_parse_frame(header->frame, &frame)) ||
           list_frame(script, known ? known
                                    : known_lines_add(&script->lines, &script->importer->names,
                                                      header->frame, hash, &frame));
}

static bool take_header(struct script *script, const struct script_header *header)
{
    struct importer *importer = script->importer;
    importer->source->read_lines++;
    if (!finish_sample(script))
        return false;
    struct cursor rest = header->payload;
    if (!starts_with(rest, "PERF_RECORD_"))
        return start_sample(script, header);
    int64_t lost;
    if (starts_with(rest, "PERF_RECORD_LOST") && read_number(drop_last_word(&rest), &lost)) {
        struct cell *sum = &importer->row.lost_samples;
        sum->integer = (int64_t)min_u64((uint64_t)sum->integer + lost, INT64_MAX);
        diagnostics_add(&importer->outcome->diagnostics, DIAGNOSTIC_LOST,
                        importer->source->file.input.name, lost,
                        "The kernel dropped records. Record with a larger buffer (-m), or at a "
                        "lower rate.");
    }
    return true;
}

static bool skip_line(struct script *script, struct cursor line)
{
    // Straight after a header, it is more likely the rest of a payload than a frame.
    script->may_be_broken_off |= script->state == IN_CHAIN;
    if (script->state != AFTER_HEADER)
        script->state = ASTRAY;
    return source_skip_line(script->importer->source, line, FORM, script->importer->err);
}

// A thread's name may start with a # too.
static bool parse_marked_header(const struct script *script, struct cursor line,
                                struct script_header *header)
{
    return script->mark > MARK_COLUMNS && !starts_with(trimmed(line), "# ") &&
           script_parse_header(line, script->mark, header);
}

// After a leaf. If its callers, a blank line and a header follow, and the chain is known, takes
// all.
static bool recall_chain(struct script *script, const struct known_line *leaf)
{
    struct source *source = script->importer->source;
    struct chain_ahead *ahead = &script->ahead;
    if (leaf->named.is_inlined || source->line_number < ahead->end)
        return true;
    struct cursor text = source_ahead(source), callers = between(text.at, text.at), line;
    for (ahead->end = source->line_number + 1;; ahead->end++) {
        if (!source_split_line(source, &text, &line))
            return true;
        if (cursor_left(&line) <= 1)
            break;
        callers.end = line.end;
    }
    ahead->key = chain_key_of(&script->chains, leaf->identity, callers);
    struct script_header header;
    struct cursor gap = trimmed(line);
    if (cursor_left(&gap) || !source_split_line(source, &text, &line) ||
        !parse_marked_header(script, line, &header))
        return true;
    ahead->end++;
    ahead->has_key = true;
    ahead->unread = source->unread.count;
    ahead->chain = known_chains_find(&script->chains, ahead->key);
    if (!ahead->chain.path)
        return true;
    source->read_lines += ahead->end - source->line_number - 2;
    source_move_to(source, text, ahead->end);
    return take_header(script, &header);
}

static bool take_frame(struct script *script, struct cursor line, struct known_line *known)
{
    bool is_leaf = false;
    if (UNLIKELY(script->state != IN_CHAIN)) {
        if (script->state == BETWEEN_SAMPLES && script->mark == MARK_COLUMNS) {
            struct script_header none;
            script_parse_header(over_string(""), MARK_COLUMNS, &none);
            if (!start_sample(script, &none))
                return false;
        }
        if (script->state == BETWEEN_SAMPLES || script->state == ASTRAY) {
            script->is_broken_off = script->may_be_broken_off;
            return skip_line(script, line);
        }
        is_leaf = !script->has_chain;
        if (is_leaf)
            script->frames.count = 0; // what looked like one in the header was a data address
        script->state = IN_CHAIN;
        script->has_chain = true;
    }
    script->importer->source->read_lines++;
    return list_frame(script, known) && (!is_leaf || recall_chain(script, known));
}

// Where samples may have no header, only a blank line parts them.
static bool take_blank_line(struct script *script)
{
    if (script->mark == MARK_COLUMNS)
        return finish_sample(script);
    if (script->state == ASTRAY)
        script->may_be_broken_off = script->is_broken_off;
    else if (script->state != BETWEEN_SAMPLES)
        script->state = AFTER_CHAIN;
    return true;
}

static bool take_source_line(struct script *script, struct cursor file, uint32_t number,
                             bool is_inlined)
{
    if (script->state == ASTRAY)
        return true;
    struct listed_frame *frame = &script->frames.items[script->frames.count - 1];
    frame->is_inlined |= is_inlined;
    frame->line = number;
    return !cursor_left(&file) || (frame->file = names_keep(&script->importer->names, file));
}

// What -F adds on lines of their own: registers, branches, code, and perf's other records.
static bool is_addition(struct cursor line)
{
    static const char *const starts[] = {"ABI:", "insn:", "ilen:", "|", "PERF_RECORD_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(line, starts[i]))
            return true;
    return starts_with(line, "0x") && find_text(cursor_word(&line), "/0x");
}

static bool take_new_line(struct script *script, struct cursor line, uint64_t hash)
{
    struct cursor bare = trimmed(line), file;
    struct script_header header;
    struct script_frame frame;
    if (!cursor_left(&bare))
        return take_blank_line(script);
    bool has_marks = script->mark > MARK_COLUMNS;
    if (parse_marked_header(script, line, &header))
        return take_header(script, &header);
    if (starts_with(bare, "#"))
        return script_read_comment(&script->events, script->importer, bare);
    if (is_addition(bare))
        return true;
    if ((has_marks || script_is_indented_as_frame(line)) && script_parse_frame(line, &frame)) {
        struct known_line *known =
            known_lines_add(&script->lines, &script->importer->names, line, hash, &frame);
        return known && take_frame(script, line, known);
    }
    uint32_t number;
    bool is_inlined;
    if (script->sample.event_id && script->frames.count &&
        (has_marks || (starts_with(line, "  ") && !starts_with(line, "   "))) &&
        script_parse_source_line(line, &file, &number, &is_inlined))
        return take_source_line(script, file, number, is_inlined);
    if (!has_marks && script_parse_header(line, script->mark, &header))
        return take_header(script, &header);
    return skip_line(script, line);
}

static enum script_mark surest_mark(const struct source *source)
{
    enum script_mark mark = MARK_COLUMNS;
    for (struct cursor text = source_ahead(source), line;
         mark != MARK_TIME && source_split_line(source, &text, &line);) {
        if (starts_with(trimmed(line), "#"))
            continue;
        struct script_header header;
        mark = (enum script_mark)max_u64(mark, script_mark_of(line));
        if (mark < MARK_EVENT && script_parse_header(line, MARK_EVENT, &header))
            mark = MARK_EVENT;
    }
    return mark;
}

static void report_cuts(const struct script *script)
{
    static const char *const causes[][2] = {
        [SCRIPT_CUT_AT_LIMIT] =
            {"kernel.perf_event_max_stack",
             "They fill the limit of the kernel, or of `perf script`. Raise that sysctl, and give "
             "`perf script` a --max-stack."},
        [SCRIPT_CUT_IN_UNWINDING] =
            {"perf's unwinder",
             "It found no further caller. Export the perf.data file to learn why."},
        [SCRIPT_CUT_BY_DAMAGE] =
            {"damaged text",
             "The frames past an unreadable line, or past the file's end, are missing."},
    };
    for (size_t cut = SCRIPT_WHOLE + 1; cut < COUNT_OF(causes); cut++)
        if (script->cuts[cut])
            diagnostics_add(&script->importer->outcome->diagnostics, DIAGNOSTIC_TRUNCATED_STACK,
                            causes[cut][0], script->cuts[cut], "%s", causes[cut][1]);
}

bool perf_script_read(struct importer *importer)
{
    struct source *source = importer->source;
    struct script script = {.importer = importer, .mark = surest_mark(source)};
    bool ok = true;
    for (struct cursor line; ok && source_next_line(source, &line, importer->err);) {
        uint64_t hash = hash_bytes(line.at, cursor_left(&line), 0);
        struct known_line *known = known_lines_find(&script.lines, line, hash);
        ok = known ? take_frame(&script, line, known) : take_new_line(&script, line, hash);
    }
    script.is_broken_off |= source->is_cut && script.state == IN_CHAIN;
    ok = ok && !source->failed && finish_sample(&script);
    report_cuts(&script);
    script_events_deinit(&script.events);
    known_lines_deinit(&script.lines);
    known_chains_deinit(&script.chains);
    vector_free(&script.frames);
    text_deinit(&script.payload);
    return ok;
}
