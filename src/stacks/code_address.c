#include "stacks/code_address.h"

#include "stacks/landmarks.h"
#include "unwind/call_site.h"

// `before` is one byte before `at`, and in another function or in none.
static bool follows_call(const struct location *before, const struct location *at)
{
    if (!before->dso || landmark_at(at) == LANDMARK_PLANTED)
        return false;
    uint64_t target;
    const struct elf_file *code = before->dso->kind == DSO_FILE ? before->dso->binary.code : NULL;
    enum call_site site = call_site_before(code, before->address + 1, &target);
    if (site != CALL_SITE_UNKNOWN)
        return site != CALL_SITE_NONE;
    return before->symbol && landmark_at(before) != LANDMARK_PADDING;
}

bool code_address_locate(struct machines *machines, struct actor actor, struct code_address code,
                         struct location *location, struct error *err)
{
    if (!machines_locate(machines, actor, code.mode, code.address, location, err))
        return false;
    if (!code.is_return)
        return true;
    if (location->symbol && location->address > location->symbol->start) {
        location->address--;
        return true;
    }
    struct location before;
    if (!machines_locate(machines, actor, code.mode, code.address - 1, &before, err))
        return false;
    if (follows_call(&before, location))
        *location = before;
    return true;
}
