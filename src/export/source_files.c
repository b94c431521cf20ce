#include "export/source_files.h"

#include <stdio.h>

// A copy of a binary is younger than its build, but the recording cannot be older.
static int64_t built_by(const struct binary *binary, const struct recording *recording)
{
    const struct elf_file *file = binary->code ? binary->code : binary->debug;
    int64_t built = file->status.st_mtime, recorded = recording->modified.tv_sec;
    return !built || (recorded && recorded < built) ? recorded : built;
}

static bool write_stamp(struct export_core *core, int64_t id, size_t dso_id,
                        const struct source_stamp *stamp, struct error *err)
{
    char md5[2 * MD5_SIZE + 1];
    for (size_t i = 0; stamp->md5 && i < MD5_SIZE; i++)
        snprintf(md5 + 2 * i, 3, "%02x", stamp->md5[i]);
    int64_t built = built_by(&core->catalog.dsos.items[dso_id - 1]->binary,
                             reader_recording(core->job->reader));
    return WRITE_ROW(core->job->sink, TABLE_SOURCE_FILES, err, integer_cell(id),
                     integer_cell(dso_id), string_cell(stamp->path),
                     string_cell(stamp->md5 ? md5 : NULL),
                     optional_integer_cell(stamp->size, stamp->size),
                     optional_integer_cell(stamp->modified, stamp->modified),
                     optional_integer_cell(built, built));
}

bool write_source_files(struct export_core *core, struct error *err)
{
    struct source_stamps stamps = {0};
    int64_t last_id = 0;
    bool ok = true;
    if (!core->job->settings->lines && !core->job->settings->annotate)
        return true;
    for (size_t dso_id = 1; ok && dso_id <= core->catalog.dsos.count; dso_id++) {
        struct hash_table written = {0}; // many units list one header
        stamps.list.count = 0;
        ok = source_map_stamps(&core->catalog.dsos.items[dso_id - 1]->binary, &stamps, err);
        vector_each (stamp, &stamps.list) {
            const char *named =
                stamp->path ? string_pool_find(&core->frames.files, stamp->path) : NULL;
            if (ok && named && !hash_table_find(&written, (uintptr_t)named))
                ok =
                    (hash_table_add_number(&written, (uintptr_t)named, 1) || fail_no_memory(err)) &&
                    write_stamp(core, ++last_id, dso_id, stamp, err);
        }
        hash_table_deinit(&written);
    }
    vector_free(&stamps.list);
    return ok;
}
