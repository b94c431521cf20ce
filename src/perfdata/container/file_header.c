#include "perfdata/container/file_header.h"

#include "base/text.h"
#include "perfdata/container/features.h"

enum {
    SECTION_ENTRY_SIZE = 16,
    MAX_SECTION_SIZE = 256 << 20, // of one that is loaded
};

struct file_header {
    uint64_t size, attr_entry_size;
    struct file_section attrs, records;
    uint64_t features[FEATURE_BITS / 64];
};

struct header_reader {
    const struct input *input;
    bool swap;
    struct description *description;
    struct text table, item; // a list of sections, and the one of them in hand
    struct record_sections *records;
    uint64_t end; // of the last section that the header has pointed at
    struct error *err;
};

static struct file_section take_section(struct cursor *c)
{
    uint64_t offset = cursor_u64(c);
    return (struct file_section){offset, cursor_u64(c)};
}

static bool holds(const struct header_reader *reader, struct file_section section)
{
    return !section.size || input_holds(reader->input, section.offset, section.size);
}

static void note_section(struct header_reader *reader, struct file_section section)
{
    if (section.size)
        reader->end = max_u64(reader->end, add_saturating(section.offset, section.size));
}

static bool fail_damaged(const struct header_reader *reader, const char *what)
{
    return FAIL(
        reader->err, ERROR_INPUT,
        "%s: the recording is damaged or cut short in its %s, so nothing can be read from it",
        reader->input->name, what);
}

static bool load(struct header_reader *reader, struct file_section section, const char *what,
                 struct text *buffer, struct cursor *contents)
{
    if (!holds(reader, section))
        return fail_damaged(reader, what);
    if (section.size > MAX_SECTION_SIZE)
        return FAIL(reader->err, ERROR_INPUT, "%s: its %s is larger than the limit of %d MB",
                    reader->input->name, what, MAX_SECTION_SIZE >> 20);
    if (!text_reserve(buffer, section.size))
        return fail_no_memory(reader->err);
    *contents = cursor_over(buffer->bytes, section.size, reader->swap);
    return input_read_at(reader->input, buffer->bytes, section.size, section.offset, reader->err);
}

static bool has_feature(const struct file_header *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

static bool read_header(struct header_reader *reader, struct file_header *header)
{
    struct cursor c;
    if (!load(reader, (struct file_section){0, FILE_HEADER_SIZE}, "header", &reader->item, &c))
        return false;
    cursor_u64(&c); // the magic
    header->size = cursor_u64(&c);
    header->attr_entry_size = cursor_u64(&c);
    header->attrs = take_section(&c);
    header->records = take_section(&c);
    take_section(&c); // unused
    for (size_t i = 0; i < COUNT_OF(header->features); i++)
        header->features[i] = cursor_u64(&c);

    // The bitmap is an array of longs, so a big-endian 32-bit perf has the halves of each word the
    // other way round. The host name, which is always there, gives that away.
    if (cursor_is_big_endian(&c) && !has_feature(header, FEATURE_HOSTNAME) &&
        has_feature(header, 32 + FEATURE_HOSTNAME))
        for (size_t i = 0; i < COUNT_OF(header->features); i++)
            header->features[i] = header->features[i] << 32 | header->features[i] >> 32;

    return (header->size >= FILE_HEADER_SIZE && header->records.offset >= FILE_HEADER_SIZE &&
            header->attr_entry_size >= PERF_ATTR_SIZE_VER0 + SECTION_ENTRY_SIZE) ||
           fail_damaged(reader, "header");
}

static bool read_events(struct header_reader *reader, const struct file_header *header)
{
    static const char what[] = "list of events";
    struct cursor entries, ids;
    if (!load(reader, header->attrs, what, &reader->table, &entries))
        return false;
    note_section(reader, header->attrs);
    // Sections that overlap could make a small file take quadratic time.
    uint64_t ids_size = 0;
    do {
        struct cursor attr = cursor_split(&entries, header->attr_entry_size - SECTION_ENTRY_SIZE);
        struct file_section section = take_section(&entries);
        note_section(reader, section);
        ids_size = add_saturating(ids_size, section.size);
        if (entries.overrun || ids_size > reader->input->size)
            return fail_damaged(reader, what);
        if (!load(reader, section, what, &reader->item, &ids) ||
            !description_add_event(reader->description, attr, ids, reader->err))
            return false;
    } while (cursor_left(&entries));
    return true;
}

static void note_cut_features(struct header_reader *reader)
{
    description_note_incomplete(reader->description, reader->input->name,
                                "is cut short after its records. Every sample is exported, but "
                                "build ids and the names of events may be missing");
}

// After the records comes a table with a section for each bit that is set.
static bool read_features(struct header_reader *reader, const struct file_header *header)
{
    uint64_t table_offset = header->records.offset + header->records.size;
    struct file_section table = {
        table_offset,
        min_u64(FEATURE_BITS * SECTION_ENTRY_SIZE, reader->input->size - table_offset),
    };
    struct cursor entries;
    if (!load(reader, table, "list of features", &reader->table, &entries))
        return false;
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
        if (!has_feature(header, feature))
            continue;
        struct file_section section = take_section(&entries);
        if (entries.overrun || !holds(reader, section)) {
            note_cut_features(reader);
            continue;
        }
        // perf leaves room in the table for features that it then fails to write.
        reader->end = max_u64(reader->end, section.offset);
        note_section(reader, section);
        if (feature == FEATURE_FIRST_MAPS)
            reader->records->first_maps = section;
        struct cursor body = cursor_over("", 0, reader->swap);
        if ((features_use(feature) &&
             !load(reader, section, "header feature", &reader->item, &body)) ||
            !features_add(reader->description, feature, body, reader->err))
            return false;
    }
    reader->end = max_u64(reader->end, table_offset + table.size - cursor_left(&entries));
    return true;
}

static bool note_excess(struct header_reader *reader)
{
    const struct input *input = reader->input;
    if (reader->description->incomplete || reader->end >= input->size)
        return true;
    struct file_section start = {reader->end, min_u64(input->size - reader->end, sizeof(uint64_t))};
    struct cursor c;
    if (!load(reader, start, "end", &reader->item, &c))
        return false;
    description_note_excess(reader->description, input->name, reader->end,
                            input->size - reader->end, cursor_u64(&c) == RECORDING_MAGIC);
    return true;
}

static bool check_kind(const struct header_reader *reader, const struct file_header *header,
                       bool is_directory)
{
    if (has_feature(header, FEATURE_DIRECTORY) && !is_directory)
        return FAIL(reader->err, ERROR_INPUT,
                    "%s: is only the header of a recording made with --threads. Name its folder",
                    reader->input->name);
    return true;
}

static bool read_all(struct header_reader *reader, bool is_directory)
{
    struct file_section *records = &reader->records->main;
    struct file_header header;
    if (!read_header(reader, &header) || !read_events(reader, &header))
        return false;
    *records = header.records;
    if (records->size && holds(reader, *records))
        return check_kind(reader, &header, is_directory) && read_features(reader, &header) &&
               note_excess(reader);

    // perf fills in the size, and writes the features, only as it exits.
    description_note_incomplete(
        reader->description, reader->input->name,
        "%s. Its whole records are exported, without the build ids and event names that perf "
        "writes last",
        records->size ? "is cut short"
                      : "was never finished, as when perf is killed or still runs (Ctrl-C stops it "
                        "cleanly)");
    records->offset = min_u64(records->offset, reader->input->size);
    records->size = reader->input->size - records->offset;
    return true;
}

bool file_header_read(const struct container *container, struct description *description,
                      struct record_sections *records, struct error *err)
{
    struct header_reader reader = {
        .input = &container->inputs.items[0],
        .swap = container->swap,
        .description = description,
        .records = records,
        .err = err,
    };
    *records = (struct record_sections){0};
    bool ok = read_all(&reader, container->is_directory);
    text_deinit(&reader.table);
    text_deinit(&reader.item);
    return ok;
}
