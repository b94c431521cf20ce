// Why a request to the server failed, in words, and whether another try may succeed.
#pragma once

#include "base/error.h"
#include "base/text.h"

enum {
    HTTP_OK = 200,
};

struct failure {
    const char *url;
    int curl_code;
    const char *curl_detail; // may be empty
    long status;             // 0 if none came
    const struct text *body; // some of it
    bool is_proxys_status;   // its answer to CONNECT
};

// False, with nothing set, if neither libcurl nor the server gave a cause.
bool failure_explain(const struct failure *failure, bool *may_recover, struct error *err);
