// Writes the rich synthetic recording in several forms, with its kallsyms and perf map, into the
// current folder. They seed the fuzzers.
#include "support/rich_recording.h"

int main(void)
{
    struct scratch scratch = {.folder = "."};
    struct builder *little = build_rich_recording(&scratch, false);
    struct builder *big = build_rich_recording(&scratch, true);
    builder_save(little, "file.data", SAVE_FILE);
    builder_save(little, "pipe.data", SAVE_PIPE);
    builder_save(little, "zstd.data", SAVE_ZSTD);
    builder_save(big, "big-endian.data", SAVE_FILE);
    builder_save(big, "big-endian-pipe-zstd2.data", SAVE_PIPE | SAVE_ZSTD2);
    builder_destroy(little);
    builder_destroy(big);
    arena_deinit(&scratch.strings);
    return 0;
}
