// Imports the input with one parser, whatever it looks like, into a sink that reads every cell.
#pragma once

#include "base/containers/hash.h"
#include "base/file.h"
#include "import/import.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool touch_row(struct row_sink *sink, enum table table, const struct cell *cells,
                      size_t count, struct error *err)
{
    (void)sink, (void)table, (void)err;
    for (size_t i = 0; i < count; i++) {
        volatile uint64_t hash =
            cells[i].length ? hash_bytes(cells[i].bytes, cells[i].length, 0) : 0;
        (void)hash;
    }
    return true;
}

static bool drop_rows(struct row_sink *sink, enum table table, const int64_t *values,
                      size_t column_count, size_t row_count, struct error *err)
{
    (void)sink, (void)table, (void)values, (void)column_count, (void)row_count, (void)err;
    return true;
}

static bool end_table(struct row_sink *sink, enum table table, struct error *err)
{
    return drop_rows(sink, table, NULL, 0, 0, err);
}

static inline int import_with(bool (*read)(struct importer *), bool is_text, const uint8_t *bytes,
                              size_t size)
{
    struct source source = {
        .file.input = {.name = "input", .fd = memfd_create("input", 0), .size = size}};
    if (source.file.input.fd < 0 || file_write_at(source.file.input.fd, bytes, size, 0) != 0)
        abort();
    struct error err;
    struct export_outcome outcome = {0};
    struct import_job job = {.source = &source,
                             .format = &(struct import_format){"fuzzed", read},
                             .sink = &(struct row_sink){touch_row, drop_rows, end_table},
                             .settings = &(struct export_settings){.demangle = true}};
    if (source_open(&source, &err)) {
        import_format_of(&source, &err);
        if (!is_text || source_begin_text(&source, &err))
            import_profile(&job, &outcome, &err);
    }
    source_close(&source);
    diagnostics_deinit(&outcome.diagnostics);
    return 0;
}
