// Downloads by build id, from the servers in DEBUGINFOD_URLS. Nothing else touches the network.
#pragma once

#include "base/build_id.h"
#include "symbols/find/search.h"

enum download_kind {
    DOWNLOAD_EXECUTABLE,
    DOWNLOAD_DEBUG_FILE,
};

// Returns 0 and the file's path in libdebuginfod's cache, from malloc; or ENOMEM, ECANCELED, or
// another errno value once `report` has been told. The caller still checks the file's build id.
int debuginfod_download(enum download_kind kind, const struct build_id *id,
                        const struct symbol_search *search, struct search_report *report,
                        char **path);
