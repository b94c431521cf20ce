#include "stacks/chain.h"

bool chain_init(struct chain *chain, const struct export_settings *settings,
                struct machines *machines, struct unwinder *unwinder,
                const struct recording *recording)
{
    enum architecture architecture = architecture_from_name(recording->arch);
    *chain = (struct chain){.known = machines->chain_limit,
                            .probes_have_callers = recording->os_release &&
                                                   strverscmp(recording->os_release, "6.12") >= 0,
                            .judge = {.settings = settings,
                                      .machines = machines,
                                      .unwinder = unwinder,
                                      .caches = calloc(1, sizeof(struct judge_caches))}};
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
    free(chain->judge.caches);
}

size_t chain_first_user_address(const struct chain *chain)
{
    size_t at = 0;
    while (at < chain->addresses.count && chain->addresses.items[at].mode != MODE_USER)
        at++;
    return at;
}
