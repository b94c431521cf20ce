// Nearly all lines are frames, and most have been seen before. So a line is first looked up as it
// stands, and only a new one is parsed.
#include "import/perf_script.h"

#include "base/containers/hash.h"
#include "import/script_events.h"
#include "import/script_payload.h"
#include "stacks/chain.h"
#include "stacks/landmarks.h"

#define FORM "part of a sample as `perf script` prints it"

enum {
    MOST_KNOWN_BYTES = 32 << 20, // of lines; past that, all are forgotten
};

struct known_line {
    struct named_frame named;
    uint64_t offset;
    uint32_t frame; // 0 until it is needed as it stands
    uint32_t length;
    unsigned char text[];
};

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

struct script {
    struct importer *importer;
    enum script_mark mark;
    struct script_events events;
    struct hash_table known_lines;
    struct arena known_memory;
    size_t known_bytes;
    uint64_t cut_at_limit, cut_by_damage;

    enum script_state state;
    struct imported_sample sample; // its event is 0 if there is none
    VECTOR(struct listed_frame) frames;
    bool has_chain, is_broken_off, may_be_broken_off;
    struct text payload;
};

static struct known_line *find_known(const struct script *script, struct cursor line, uint64_t hash)
{
    struct hash_search search = {.key = hash};
    for (struct hash_slot *slot; (slot = hash_table_next(&script->known_lines, &search));) {
        struct known_line *known = slot->pointer;
        if (known->length == cursor_left(&line) && memcmp(known->text, line.at, known->length) == 0)
            return known;
    }
    return NULL;
}

static struct known_line *learn(struct script *script, struct cursor line, uint64_t hash,
                                const struct script_frame *frame)
{
    struct import_names *names = &script->importer->names;
    size_t length = cursor_left(&line);
    struct known_line *known = arena_allocate(&script->known_memory, sizeof *known + length);
    if (!known || !hash_table_add_pointer(&script->known_lines, hash, known))
        return null_for_no_memory(names->err);
    script->known_bytes += sizeof *known + length;
    known->length = (uint32_t)length;
    cursor_copy(&line, known->text, length);
    known->offset = frame->offset;
    known->named = (struct named_frame){.name = names_keep(names, frame->symbol),
                                        .address = frame->address,
                                        .is_inlined = frame->is_inlined};
    return known->named.name &&
                   names_dso(names, frame->dso, NULL, frame->address, &known->named.dso_id)
               ? known
               : NULL;
}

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

// The kernel's limit is also that of `perf script` itself.
static bool fills_limit(const struct script *script, size_t length)
{
    const struct listed_frame *end = script->frames.items + script->frames.count;
    return length >= 2 &&
           (length == DEFAULT_KERNEL_LIMIT || length == (size_t)script->events.chain_limit) &&
           landmark_of(end - 1) != LANDMARK_START && landmark_of(end - 2) != LANDMARK_MAIN;
}

static bool finish_sample(struct script *script)
{
    struct importer *importer = script->importer;
    struct imported_sample *sample = &script->sample;
    script->state = BETWEEN_SAMPLES;
    if (!sample->event_id)
        return true;
    size_t length = 0;
    if (!push_frames(script, &length))
        return false;
    const struct listed_frame *leaf = length ? script->frames.items : NULL;
    if (leaf) {
        sample->ip = leaf->known->named.address;
        sample->offset = leaf->known->offset & INT64_MAX;
    }
    bool is_at_limit = !script->is_broken_off && fills_limit(script, length);
    script->cut_at_limit += is_at_limit;
    script->cut_by_damage += script->is_broken_off;
    // Lines live on nodes, so with one, a sample that has no chain needs a node too.
    if (leaf && !script->has_chain && !leaf->file) {
        sample->leaf = importer->stack.items[0];
        importer->stack.count = 0;
    } else if (!importer_take_stack(importer, is_at_limit || script->is_broken_off, sample)) {
        return false;
    }
    struct cursor payload =
        cursor_over(text_string(&script->payload), script->payload.length, false);
    bool ok = importer_sample(importer, sample) && script_add_payload(importer, payload);
    sample->event_id = 0;
    if (script->known_bytes > MOST_KNOWN_BYTES) {
        hash_table_deinit(&script->known_lines);
        arena_deinit(&script->known_memory);
        script->known_bytes = 0;
    }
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
    struct known_line *known = find_known(script, header->frame, hash);
    return (!known && !script_parse_frame(header->frame, &frame)) ||
           list_frame(script, known ? known : learn(script, header->frame, hash, &frame));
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

static bool take_frame(struct script *script, struct cursor line, struct known_line *known)
{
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
        if (!script->has_chain)
            script->frames.count = 0; // what looked like one in the header was a data address
        script->state = IN_CHAIN;
        script->has_chain = true;
    }
    script->importer->source->read_lines++;
    return list_frame(script, known);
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
    // A thread's name may start with a # too.
    bool has_marks = script->mark > MARK_COLUMNS;
    if (has_marks && !starts_with(bare, "# ") && script_parse_header(line, script->mark, &header))
        return take_header(script, &header);
    if (starts_with(bare, "#"))
        return script_read_comment(&script->events, script->importer, bare);
    if (is_addition(bare))
        return true;
    if ((has_marks || script_is_indented_as_frame(line)) && script_parse_frame(line, &frame)) {
        struct known_line *known = learn(script, line, hash, &frame);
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
        mark = max_u64(mark, script_mark_of(line));
        if (mark < MARK_EVENT && script_parse_header(line, MARK_EVENT, &header))
            mark = MARK_EVENT;
    }
    return mark;
}

static void report_cuts(const struct script *script)
{
    struct diagnostics *diagnostics = &script->importer->outcome->diagnostics;
    if (script->cut_at_limit)
        diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, "kernel.perf_event_max_stack",
                        script->cut_at_limit,
                        "They fill the limit of the kernel, or of `perf script`. Raise the sysctl "
                        "kernel.perf_event_max_stack, and give `perf script` a --max-stack.");
    if (script->cut_by_damage)
        diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, "damaged text",
                        script->cut_by_damage,
                        "The frames past an unreadable line, or past the file's end, are missing.");
}

bool perf_script_read(struct importer *importer)
{
    struct source *source = importer->source;
    struct script script = {.importer = importer, .mark = surest_mark(source)};
    bool ok = true;
    for (struct cursor line; ok && source_next_line(source, &line, importer->err);) {
        uint64_t hash = hash_bytes(line.at, cursor_left(&line), 0);
        struct known_line *known = find_known(&script, line, hash);
        ok = known ? take_frame(&script, line, known) : take_new_line(&script, line, hash);
    }
    script.is_broken_off |= source->is_cut && script.state == IN_CHAIN;
    ok = ok && !source->failed && finish_sample(&script);
    report_cuts(&script);
    script_events_deinit(&script.events);
    hash_table_deinit(&script.known_lines);
    arena_deinit(&script.known_memory);
    vector_free(&script.frames);
    text_deinit(&script.payload);
    return ok;
}
