#include "support/inlined_program.h"

#include "symbols/dwarf/source_map.h"

void inlined_build(struct scratch *scratch, const char *compiler)
{
    scratch_run(scratch, "mkdir -p src && cp \"$PROJECT\"/fixtures/programs/inlined.[ch] src");
    scratch_run(scratch, "%s src/inlined.c -o inlined", compiler);
}

static const char *keep(struct scratch *scratch, struct text *text)
{
    const char *kept = arena_copy_string(&scratch->strings, text_string(text));
    text_deinit(text);
    return kept;
}

const char *inlined_places(struct scratch *scratch, const char *text)
{
    struct text result = {0};
    for (const char *mark; (mark = strchr(text, '@'));) {
        int length = 1 + (int)strspn(mark + 1, "abcdefghijklmnopqrstuvwxyz_");
        const char *place = scratch_run(scratch, "grep -n '%.*s$' src/inlined.[ch]", length, mark);
        text_append(&result, text, (size_t)(mark - text));
        text_append(&result, place, strcspn(place, ":") + 1);
        text_format(&result, "%ld", strtol(strchr(place, ':') + 1, NULL, 10));
        text = mark + length;
    }
    text_append_string(&result, text);
    return keep(scratch, &result);
}

// Only a full path loses the folder; any other is marked, so that it equals nothing expected.
static void append_place(struct text *text, const char *folder, const char *file, uint32_t line)
{
    size_t length = strlen(folder);
    if (file && strncmp(file, folder, length) == 0)
        text_format(text, "%s:%u", file + length + 1, line);
    else
        text_format(text, "<%s>:%u", file ? file : "", line);
}

static const char *describe(struct scratch *scratch, struct source_frames frames)
{
    struct text text = {0};
    for (size_t i = 0; i < frames.count; i++) {
        const struct source_frame *frame = &frames.items[i];
        text_format(&text, "%s%s ", i ? " > " : "", frame->name ? frame->name : "*");
        append_place(&text, scratch->folder, frame->declared_file, frame->declared_line);
        text_append_string(&text, " at ");
        append_place(&text, scratch->folder, frame->file, frame->line);
    }
    return keep(scratch, &text);
}

struct source_answer inlined_look_up(struct scratch *scratch, const char *program,
                                     const char *label, const struct symbol_search *search)
{
    const struct symbol_search nowhere = {.system_root = scratch->folder};
    const char *address =
        scratch_run(scratch, "readelf -sW %s | awk '$8 == \"%s\" { print $2 }'", program, label);
    struct binary binary = {0};
    uint64_t offset = 0;
    assert_int_equal(elf_file_open(scratch_path(scratch, program), &binary.code), 0);
    assert_true(*address && elf_file_offset_of(binary.code, strtoull(address, NULL, 16), &offset));

    struct error err;
    struct diagnostics diagnostics = {0};
    struct source_frames frames;
    assert_ok(source_map_find(&binary, search ? search : &nowhere, program, &diagnostics, offset,
                              &frames, &err),
              err);
    struct source_answer answer = {describe(scratch, frames), ""};
    vector_each (entry, &diagnostics.list) {
        assert_int_equal(entry->kind, DIAGNOSTIC_DEBUG_INFO);
        answer.message = arena_copy_string(&scratch->strings, entry->message);
    }
    diagnostics_deinit(&diagnostics);
    binary_deinit(&binary);
    return answer;
}

void assert_inlined_frames(struct scratch *scratch, const char *program,
                           const struct symbol_search *search)
{
    static const char *const labels[][2] = {
        {"hot", "* @work at @work_calls > outer @outer at @outer_calls > inner @inner at @hot"},
        {"cold", "* @work at @work_gives_up > give_up @give_up at @cold"},
        {"plain", "* @work at @plain"},
    };
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        struct source_answer answer = inlined_look_up(scratch, program, labels[i][0], search);
        assert_string_equal(answer.message, "");
        assert_string_equal(answer.frames, inlined_places(scratch, labels[i][1]));
    }
}

void assert_inlined_form(struct scratch *scratch, const char *compiler)
{
    print_message("%s\n", compiler);
    inlined_build(scratch, arena_format(&scratch->strings, "%s -O2 -g -DLABELS", compiler));
    assert_inlined_frames(scratch, "inlined", NULL);
}
