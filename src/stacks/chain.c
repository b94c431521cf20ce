#include "stacks/chain.h"

#include "base/containers/memory.h"

bool chain_init(struct chain *chain, struct judge judge, const struct recording *recording)
{
    enum architecture architecture = architecture_from_name(recording->arch);
    *chain = (struct chain){.known = judge.machines->chain_limit,
                            .probes_have_callers = recording->os_release &&
                                                   strverscmp(recording->os_release, "6.12") >= 0,
                            .judge = judge};
    chain->judge.caches = allocate_cache(sizeof *chain->judge.caches, &chain->cache_memory);
    // A recording that names no CPU but has a register beside its chains is arm64's.
    if (architecture == ARCHITECTURE_ARM64 || architecture == ARCHITECTURE_UNKNOWN)
        chain->link_source = LINK_SAMPLED;
    else if (architecture == ARCHITECTURE_POWERPC)
        chain->link_source = LINK_IN_CHAIN;
    return chain->judge.caches;
}

void chain_deinit(struct chain *chain)
{
    vector_free(&chain->addresses);
    vector_free(&chain->mended);
    vector_free(&chain->restored);
    free(chain->cache_memory);
}

size_t chain_first_user_address(const struct chain *chain)
{
    size_t at = 0;
    while (at < chain->addresses.count && chain->addresses.items[at].mode != MODE_USER)
        at++;
    return at;
}
