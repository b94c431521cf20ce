// A program is rebuilt at the same path all day long, so each way of doing that must show:
//
//   renamed over, or unlinked and made anew     another inode number
//   the same, and the number was used again     another generation
//   written over in place, as by cp             changed after the recording was, or its segments
//                                               are not the size of the mapping
//
// Devices are compared only to confirm: on btrfs and overlayfs, stat gives another than the kernel
// records.
#include "symbols/find/evidence.h"

#include "base/file.h"
#include "base/line_cursor.h"

#include <errno.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    MAX_OWN_MAPS_SIZE = 64 * 1024 * 1024,
    OVERLAY_LAYER_BITS = 16,      // with xino, the top of an inode number tells the layer
    FIRST_RECORDED_GENERATION = 2 // perf makes up records with 0, and `perf inject` with 1
};

enum likeness {
    LIKENESS_DIFFERENT,
    LIKENESS_SAME_NUMBER,
    LIKENESS_SAME_GENERATION, // and the same number
};

static uint64_t inode_in_own_maps(const void *mapping, const struct symbol_search *search)
{
    struct text maps = {0};
    const char *path = "/proc/self/maps";
    search_note_failure(search, path, file_load(path, PATH_FROM_USER, MAX_OWN_MAPS_SIZE, &maps));
    struct cursor text = cursor_over_text(text_string(&maps), maps.length), line;
    uint64_t inode = 0;
    while (!inode && cursor_next_line(&text, &line)) {
        if (strtoull((const char *)line.at, NULL, 16) != (uintptr_t)mapping)
            continue;
        for (int field = 0; field < 4; field++) // range, rights, offset, device
            cursor_word(&line);
        inode = strtoull((const char *)line.at, NULL, 10);
    }
    text_deinit(&maps);
    return inode;
}

// The kernel records the inode of the layer that holds an overlay's file, while stat may tag that
// number or give the one of a lower layer. Mapping the file shows what the kernel would record.
static bool is_inode_beneath_overlay(int fd, const struct elf_file *file, uint64_t inode,
                                     const struct symbol_search *search)
{
    struct statfs system;
    if (fstatfs(fd, &system) < 0 || system.f_type != OVERLAYFS_SUPER_MAGIC)
        return false;
    if ((file->status.st_ino & UINT64_MAX >> OVERLAY_LAYER_BITS) == inode)
        return true;
    void *mapping = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapping == MAP_FAILED) {
        search_note_failure(search, file->path, errno);
        return false;
    }
    bool same = inode_in_own_maps(mapping, search) == inode;
    munmap(mapping, 1);
    return same;
}

static enum likeness compare_open_inode(int fd, const struct elf_file *file,
                                        const struct binary_request *request,
                                        const struct symbol_search *search)
{
    if (file->status.st_ino != request->inode &&
        !is_inode_beneath_overlay(fd, file, request->inode, search))
        return LIKENESS_DIFFERENT;
    uint32_t generation[2] = {0}; // the call is declared for a long, but fills an int
    if (request->generation < FIRST_RECORDED_GENERATION ||
        ioctl(fd, FS_IOC_GETVERSION, generation) < 0)
        return LIKENESS_SAME_NUMBER;
    return generation[0] == request->generation ? LIKENESS_SAME_GENERATION : LIKENESS_DIFFERENT;
}

static enum likeness compare_inode(const struct elf_file *file,
                                   const struct binary_request *request,
                                   const struct symbol_search *search)
{
    int fd;
    struct stat status;
    if (search_note_failure(search, file->path, file_open_regular(file->path, &fd, &status)))
        return LIKENESS_DIFFERENT;
    enum likeness likeness = compare_open_inode(fd, file, request, search);
    close(fd);
    return likeness;
}

// Both times must agree: a new link moves only ctime, and an archive can bring any mtime.
static bool changed_after_recording(const struct stat *status, const struct symbol_search *search)
{
    return search->recording_ended.tv_sec &&
           time_is_after(status->st_mtim, search->recording_ended) &&
           time_is_after(status->st_ctim, search->recording_ended);
}

// Loaders map whole segments, and the kernel may join neighbours. A mapping from offset 0 may also
// be the room that is reserved for them all. Only the kernel's own records show this, and they have
// a generation: those made up from /proc show what was left later.
static bool contradicts_mapping(const struct elf_file *file, const struct binary_request *request,
                                const struct symbol_search *search)
{
    if (!search->recorded_here || !request->code_size ||
        request->generation < FIRST_RECORDED_GENERATION)
        return false;
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t start = request->code_offset, end = add_saturating(start, request->code_size);
    bool starts = false, ends = false;
    vector_each (segment, &file->segments) {
        uint64_t segment_end = add_saturating(segment->offset, segment->file_size);
        starts |= segment->offset - start < page;
        ends |= end >= segment_end && (start == 0 || end - segment_end < page);
    }
    return !starts || !ends;
}

enum evidence weigh_evidence(const struct elf_file *file, const struct binary_request *request,
                             const struct symbol_search *search)
{
    enum evidence evidence = search->recorded_here ? EVIDENCE_SAME_HOST : EVIDENCE_NONE;
    if (request->inode) {
        enum likeness likeness = compare_inode(file, request, search);
        if (likeness == LIKENESS_DIFFERENT)
            return search->recorded_here ? EVIDENCE_REPLACED : EVIDENCE_NONE;
        if (likeness == LIKENESS_SAME_GENERATION || !search->recorded_elsewhere ||
            file->status.st_dev == makedev(request->major, request->minor))
            evidence = EVIDENCE_SAME_INODE;
    }
    if (evidence != EVIDENCE_NONE && (changed_after_recording(&file->status, search) ||
                                      contradicts_mapping(file, request, search)))
        return EVIDENCE_REPLACED;
    return evidence;
}

// Whether the file was at its path while another was mapped from there. A copy of a recording has a
// late end, so on the mapped file's own device it must also have come after the beginning.
static bool was_there_meanwhile(const struct stat *status, const struct binary_request *request,
                                const struct symbol_search *search)
{
    if (time_is_after(status->st_ctim, search->recording_ended))
        return false;
    if (status->st_dev != makedev(request->major, request->minor))
        return request->generation >= FIRST_RECORDED_GENERATION;
    return search->recording_began.tv_sec &&
           time_is_after(status->st_ctim, search->recording_began);
}

// Another inode is not enough: the same build may have been installed again.
bool was_listed_in_error(const struct elf_file *file, const struct binary_request *request,
                         const struct symbol_search *search)
{
    return (was_there_meanwhile(&file->status, request, search) ||
            contradicts_mapping(file, request, search)) &&
           compare_inode(file, request, search) == LIKENESS_DIFFERENT;
}
