// Any bytes as a jitdump, replayed with and without times. What is found must cover the address.
#include "base/file.h"
#include "symbols/jit/jit_timeline.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void replay(const struct jitdump *dump,
                   bool add(struct jit_timeline *, const struct jitdump *))
{
    struct jit_timeline timeline = {0};
    if (!add(&timeline, dump) || !jit_timeline_advance(&timeline, UINT64_MAX))
        abort();
    vector_each (function, &dump->functions) {
        uint64_t address = (*function)->symbol.start;
        const struct symbol *found = jit_timeline_find(&timeline, address);
        if (found && (address < found->start || address >= found->end || !*found->name))
            abort();
    }
    jit_timeline_deinit(&timeline);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    int fd = memfd_create("jitdump", 0);
    if (file_write_at(fd, bytes, size, 0))
        abort();
    struct arena arena = {0};
    struct jitdump dump = {0};
    if (!jitdump_read(&dump, "", fd, &(struct stat){.st_size = (off_t)size}, &arena)) {
        replay(&dump, jit_timeline_add_untimed);
        replay(&dump, jit_timeline_schedule);
    }
    jitdump_deinit(&dump);
    arena_deinit(&arena);
    close(fd);
    return 0;
}
