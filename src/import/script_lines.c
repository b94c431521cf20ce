#include "import/script_lines.h"

// Where no mark tells two numbers apart, their columns do. A width includes the blanks before it.
enum {
    PERIOD_WIDTH = 10,
    ADDRESS_WIDTH = 17,
    LONGEST_COMM = 15,
    MOST_LEADING_WORDS = 20, // before the time or the event
};

#define DIGITS "0123456789"

struct word {
    struct cursor text;
    size_t width;
};

// `rest` starts at the end of the word before.
static struct word take_word(struct cursor *rest)
{
    const unsigned char *start = rest->at;
    struct cursor ahead = trimmed(*rest), text = cursor_word(&ahead);
    rest->at = text.end;
    return (struct word){text, (size_t)(text.end - start)};
}

bool script_parse_seconds(struct cursor word, int64_t *time)
{
    const unsigned char *point = memchr(word.at, '.', cursor_left(&word));
    int64_t seconds, fraction;
    if (!point || word.end - point > 10 || !read_number(between(word.at, point), &seconds) ||
        !read_number(between(point + 1, word.end), &fraction))
        return false;
    for (ptrdiff_t places = word.end - point - 1; places < 9; places++)
        fraction *= 10;
    return !__builtin_mul_overflow(seconds, 1000000000, time) &&
           !__builtin_add_overflow(*time, fraction, time);
}

static bool read_id(struct cursor word, int32_t *id)
{
    int64_t number;
    if (!read_signed(word, &number) || number < -1 || number > UINT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

static bool read_ids(struct cursor word, struct script_header *header)
{
    const unsigned char *slash = memchr(word.at, '/', cursor_left(&word));
    int32_t pid = -1, tid;
    if ((slash && !read_id(between(word.at, slash), &pid)) ||
        !read_id(between(slash ? slash + 1 : word.at, word.end), &tid))
        return false;
    header->pid = pid;
    header->tid = tid;
    return true;
}

static bool read_cpu(struct cursor word, int64_t *cpu)
{
    int32_t number;
    if (!drop_start(&word, "[") || !drop_end(&word, "]") || !read_id(word, &number))
        return false;
    *cpu = number;
    return true;
}

static bool is_id_or_cpu(struct cursor word)
{
    struct script_header unused;
    return read_ids(word, &unused) || read_cpu(word, &unused.cpu);
}

// The fields before the time are taken from the right, since a name may hold anything.
static void read_lead(struct cursor lead, bool may_have_period, struct script_header *header)
{
    struct cursor text = trimmed(lead), rest = text, word = drop_last_word(&rest);
    if (may_have_period && word.end - (cursor_left(&rest) ? rest.end : lead.at) >= PERIOD_WIDTH &&
        read_number(word, &header->period)) {
        text = rest;
        word = drop_last_word(&rest);
    }
    if (cursor_left(&word) > 8 && word.at[2] == ':' && is_made_of(word, DIGITS ":.")) {
        drop_last_word(&rest); // the date of that time of day
        text = rest;
        word = drop_last_word(&rest);
    }
    struct cursor before = rest;
    if (is_made_of(word, "KUHGgMESp") && is_id_or_cpu(drop_last_word(&before))) {
        text = rest;
        word = drop_last_word(&rest);
    }
    if (read_cpu(word, &header->cpu)) {
        text = rest;
        word = drop_last_word(&rest);
    }
    header->comm = read_ids(word, header) ? rest : text;
}

// What -F adds after a frame's DSO.
static struct cursor without_additions(struct cursor text)
{
    static const char *const additions[] = {"=> ", "0x", "ABI:", "insn:", "ilen:", "IPC:"};
    for (const unsigned char *at = text.at; (at = find_text(between(at, text.end), ") ")); at++) {
        struct cursor after = trimmed(between(at + 1, text.end));
        for (size_t i = 0; i < COUNT_OF(additions); i++)
            if (starts_with(after, additions[i]))
                return between(text.at, at + 1);
    }
    return text;
}

// Where the frame starts in what follows the fixed fields, or NULL. Of several addresses it has the
// last: -F addr prints one before it.
static const unsigned char *find_frame(struct cursor rest)
{
    const unsigned char *found = NULL;
    bool has_dso = ends_with(trimmed(rest), ")");
    uint64_t address;
    for (struct word word; word = take_word(&rest), cursor_left(&word.text);)
        if (word.width >= ADDRESS_WIDTH && !starts_with(word.text, "0x") &&
            read_hex(word.text, &address) &&
            (has_dso || word.width > ADDRESS_WIDTH || cursor_left(&word.text) < ADDRESS_WIDTH))
            found = word.text.at;
    return found;
}

static void split_rest(struct cursor rest, struct script_header *header)
{
    struct cursor text = without_additions(rest), bare = trimmed(text);
    const unsigned char *start = find_frame(text);
    struct script_frame frame;
    if (!start && script_parse_frame(bare, &frame) &&
        (starts_with(frame.dso, "/") || starts_with(frame.dso, "[")))
        start = bare.at; // its columns were lost
    header->payload = trimmed(start ? between(rest.at, start) : rest);
    header->frame = between(start ? start : bare.end, bare.end);
}

static bool read_event(struct cursor word, struct script_header *header)
{
    if (!drop_end(&word, ":") || !cursor_left(&word) || starts_with(word, "PERF_RECORD_"))
        return false;
    header->event = word;
    return true;
}

static bool parse_with_time(struct cursor line, struct script_header *header)
{
    struct cursor rest = line;
    struct word word;
    for (size_t count = 0;; count++) {
        word = take_word(&rest);
        if (!cursor_left(&word.text) || count == MOST_LEADING_WORDS)
            return false;
        if (drop_end(&word.text, ":") && script_parse_seconds(word.text, &header->time))
            break;
    }
    read_lead(between(line.at, word.text.at), false, header);
    struct cursor ahead = rest;
    word = take_word(&ahead);
    struct cursor beyond = ahead;
    if ((word.width < ADDRESS_WIDTH || ends_with(take_word(&beyond).text, ":")) &&
        read_number(word.text, &header->period)) {
        rest = ahead;
        word = take_word(&ahead);
    }
    split_rest(read_event(word.text, header) ? ahead : rest, header);
    return true;
}

// A name may end in a colon too, so the event must follow a number, or come before a frame or
// nothing.
static bool parse_with_event(struct cursor line, struct script_header *header)
{
    struct cursor rest = line, previous = over_string("");
    for (size_t count = 0; count < MOST_LEADING_WORDS && cursor_left(&rest); count++) {
        struct cursor word = take_word(&rest).text;
        if (read_event(word, header)) {
            split_rest(rest, header);
            if ((count > 1 && is_id_or_cpu(previous)) ||
                (!cursor_left(&header->payload) && !script_is_indented_as_frame(line))) {
                read_lead(between(line.at, word.at), true, header);
                return true;
            }
        }
        previous = word;
    }
    return false;
}

static bool parse_by_columns(struct cursor line, struct script_header *header)
{
    if (script_is_indented_as_frame(line))
        return false;
    line = without_additions(line);
    const unsigned char *start = find_frame(line);
    header->frame = between(start ? start : line.end, line.end);
    read_lead(between(line.at, header->frame.at), true, header);
    return cursor_left(&header->comm) <= LONGEST_COMM;
}

bool script_parse_header(struct cursor line, enum script_mark mark, struct script_header *header)
{
    struct cursor none = over_string("");
    *header = (struct script_header){none, none, none, none, -1, -1, -1, -1, -1};
    if (mark == MARK_TIME)
        return parse_with_time(line, header);
    return (mark == MARK_EVENT ? parse_with_event : parse_by_columns)(line, header);
}

bool script_is_indented_as_frame(struct cursor line)
{
    bool has_tab = starts_with(line, "\t");
    struct word word = take_word(&line);
    return (has_tab || word.width > ADDRESS_WIDTH) && read_hex(word.text, &(uint64_t){0});
}

enum script_mark script_mark_of(struct cursor line)
{
    struct script_header header;
    if (script_parse_header(line, MARK_TIME, &header))
        return MARK_TIME;
    if (script_is_indented_as_frame(line))
        return MARK_COLUMNS;
    // Alone, a word with a colon is common in any text.
    if (script_parse_header(line, MARK_EVENT, &header) &&
        (header.tid != -1 || header.period != -1 || cursor_left(&header.frame)))
        return MARK_EVENT;
    return script_parse_header(line, MARK_COLUMNS, &header) && cursor_left(&header.frame)
               ? MARK_COLUMNS
               : MARK_NONE;
}

static bool drop_offset(struct cursor *text, uint64_t *offset)
{
    const unsigned char *plus = memrchr(text->at, '+', cursor_left(text));
    if (!plus || !starts_with(between(plus, text->end), "+0x") ||
        !read_hex(between(plus + 1, text->end), offset))
        return false;
    text->end = plus;
    return true;
}

// The parenthesis that opens the DSO at the end of `text`, or NULL. A symbol and a path may both
// hold any, so an offset before it is the best evidence, and then that it matches the last.
static const unsigned char *find_dso(struct cursor text)
{
    const unsigned char *matching = NULL, *of_path = NULL;
    size_t depth = 0;
    bool has_closed = false;
    for (const unsigned char *at = text.end; at-- > text.at;) {
        depth += *at == ')';
        if (*at != '(')
            continue;
        bool closes = !has_closed && !--depth;
        has_closed |= closes;
        if (at > text.at && !is_blank(at[-1]))
            continue;
        struct cursor before = trimmed(between(text.at, at));
        before.at = before.end - min_u64(cursor_left(&before), strlen("+0x") + 16);
        if (drop_offset(&before, &(uint64_t){0}))
            return at;
        matching = closes ? at : matching;
        of_path = !of_path && at[1] == '/' ? at : of_path;
    }
    return matching ? matching : of_path;
}

bool script_parse_frame(struct cursor line, struct script_frame *frame)
{
    line = trimmed(line);
    *frame = (struct script_frame){.dso = over_string("")};
    if (!cursor_left(&line) || !cursor_hex_word(&line, &frame->address))
        return false;
    // With -F srcline, the mark is on the next line.
    frame->is_inlined = drop_end(&line, "(inlined)");
    line = trimmed(line);
    const unsigned char *open = !frame->is_inlined && ends_with(line, ")") ? find_dso(line) : NULL;
    if (open) {
        frame->dso = between(open + 1, line.end - 1);
        drop_offset(&frame->dso, &(uint64_t){0});
        line = trimmed(between(line.at, open));
    }
    // perf names a return address by the code after the call. The loader's entry ends in one.
    if (ends_with(line, "_dl_start_user+0x0"))
        line = over_string("_start");
    drop_offset(&line, &frame->offset);
    frame->symbol = line;
    return true;
}

bool script_parse_source_line(struct cursor line, struct cursor *file, uint32_t *number,
                              bool *is_inlined)
{
    line = trimmed(line);
    *is_inlined = drop_end(&line, " (inlined)");
    const unsigned char *remark = find_text(line, " (discriminator ");
    line = trimmed(between(line.at, remark ? remark : line.end));
    *file = over_string("");
    *number = 0;

    const unsigned char *bracket = memrchr(line.at, '[', cursor_left(&line));
    if (bracket && bracket > line.at && !is_blank(bracket[-1]) && ends_with(line, "]"))
        return read_hex(between(bracket + 1, line.end - 1), &(uint64_t){0}); // DSO[ADDRESS]
    const unsigned char *colon = memrchr(line.at, ':', cursor_left(&line));
    int64_t read = 0;
    if (!colon || !(ends_with(line, ":?") || read_number(between(colon + 1, line.end), &read)))
        return false;
    if (!starts_with(line, "??:") && colon > line.at) {
        *file = between(line.at, colon);
        *number = read <= INT32_MAX ? (uint32_t)read : 0;
    }
    return true;
}
