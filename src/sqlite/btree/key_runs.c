#include "sqlite/btree/key_runs.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

enum {
    BUFFERED_PAIRS = 2048,
};

struct key_run {
    uint64_t offset, end_offset; // of what is still in the file
    const struct sort_pair *next, *end;
    struct sort_pair buffer[BUFFERED_PAIRS];
};

bool key_runs_add(struct key_runs *runs, const struct output_file *output, struct sort_pair *pairs,
                  size_t count, struct error *err)
{
    struct key_run *run = malloc(sizeof *run);
    if (!run || !sort_pairs(pairs, count) || !vector_push(&runs->heap, run)) {
        free(run);
        return fail_no_memory(err);
    }
    run->offset = runs->file_size;
    run->end_offset = runs->file_size += count * sizeof *pairs;
    int code = runs->has_file ? 0 : folder_open_scratch(output->destination.folder, &runs->fd);
    runs->has_file |= !code;
    if (!code)
        code = file_write_at(runs->fd, pairs, count * sizeof *pairs, run->offset);
    return !code || destination_fail(&output->destination, code, err);
}

// The buffer stays empty at the run's end.
static bool refill(const struct key_runs *runs, struct key_run *run, const struct btree *index,
                   struct error *err)
{
    size_t size = min_u64(sizeof run->buffer, run->end_offset - run->offset);
    ssize_t got = pread(runs->fd, run->buffer, size, (off_t)run->offset);
    run->offset += size;
    run->next = run->buffer;
    run->end = run->buffer + size / sizeof *run->buffer;
    return got == (ssize_t)size ||
           destination_fail(&index->file->output->destination, got < 0 ? errno : EIO, err);
}

// A run that has ended comes after all others.
static bool precedes(const struct key_run *a, const struct key_run *b)
{
    if (a->next == a->end || b->next == b->end)
        return a->next != a->end;
    return a->next->key != b->next->key ? a->next->key < b->next->key
                                        : (int64_t)a->next->value < (int64_t)b->next->value;
}

static void sift_down(struct key_runs *runs, size_t at)
{
    struct key_run **heap = runs->heap.items, *moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < runs->heap.count; at = child) {
        child += child + 1 < runs->heap.count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

bool key_runs_merge(struct key_runs *runs, struct btree *index, struct error *err)
{
    for (size_t i = runs->heap.count; i--;) {
        if (!refill(runs, runs->heap.items[i], index, err))
            return false;
        sift_down(runs, i);
    }
    for (struct key_run *run; run = runs->heap.items[0], run->next < run->end; sift_down(runs, 0)) {
        // Runs do not interleave in rowids, so all of a run's pairs with one key come together.
        for (uint64_t key = run->next->key; run->next < run->end && run->next->key == key;)
            if (!btree_add_index_entry(index, key_of_pair(*run->next++), err))
                return false;
        if (run->next == run->end && !refill(runs, run, index, err))
            return false;
    }
    return true;
}

void key_runs_deinit(struct key_runs *runs)
{
    vector_each (run, &runs->heap)
        free(*run);
    vector_free(&runs->heap);
    if (runs->has_file)
        close(runs->fd);
    *runs = (struct key_runs){0};
}
