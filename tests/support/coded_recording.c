#include "support/coded_recording.h"

#include "elf/elf_file.h"

static struct elf_file *open_file(struct scratch *scratch, const char *path)
{
    struct elf_file *file;
    assert_int_equal(elf_file_open(*path == '/' ? path : scratch_path(scratch, path), &file), 0);
    return file;
}

struct builder *coded_start(struct scratch *scratch, const char *path, const char *arch,
                            const struct event_spec *event)
{
    struct elf_file *file = open_file(scratch, path);
    char id[BUILD_ID_TEXT_SIZE];
    struct builder *b = builder_create(&(struct recording_spec){.arch = arch});
    if (event)
        builder_add_event(b, event);
    add_comm(b, .pid = CODED_PID, .name = "app", .exec = true);
    add_mmap(b, .pid = CODED_PID, .start = CODED_BASE, .size = file->status.st_size,
             .path = file->path, .build_id = build_id_format(&file->build_id, id));
    elf_file_close(file);
    return b;
}

uint64_t coded_address(struct scratch *scratch, const char *path, const char *symbol)
{
    const char *line = scratch_run(scratch, "nm %s | grep ' %s$'", path, symbol);
    struct elf_file *file = open_file(scratch, path);
    uint64_t offset;
    assert_true(elf_file_offset_of(file, strtoull(line, NULL, 16), &offset));
    elf_file_close(file);
    return CODED_BASE + offset;
}

void coded_export(struct scratch *scratch, struct builder *b, const char *options)
{
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_run(scratch, "cpexport -qf --annotate %s perf.data out.db", options);
}

const char *coded_listing(struct scratch *scratch, const char *function)
{
    return scratch_query(scratch, "out.db",
                         "SELECT group_concat(printf('%%x %%s', sym_offset, instruction), '; ') "
                         "FROM instructions WHERE symbol_id = "
                         "(SELECT id FROM symbols WHERE id > 0 AND name = '%s')",
                         function);
}
