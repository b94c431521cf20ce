#include "fleet/failures.h"

#include <curl/curl.h>
#include <stdlib.h>

#define NO_TABLES "cpfleet's tables are missing; run cpfleet init against each node"
#define NO_LOGIN "the user or the password is wrong; see CPFLEET_USER, CPFLEET_PASSWORD and .netrc"
#define NO_SHARD "a shard does not answer"
#define TOO_BUSY "the server is too busy"

enum {
    MOST_QUOTED = 400,
    HTTP_FIRST_REDIRECT = 300,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_PROXY_LOGIN = 407,
    HTTP_TIMEOUT = 408,
    HTTP_TOO_LARGE = 413,
    HTTP_TOO_MANY = 429,
    HTTP_SERVER_ERROR = 500,
    HTTP_NOT_IMPLEMENTED = 501,
};

// By the numbers of ClickHouse's ErrorCodes.cpp.
static const struct known_error {
    const char *cause;
    int code;
    bool passes, is_private; // the server's own words name the user
} known_errors[] = {
    {NO_SHARD, 32, true, false},   {NO_TABLES, 60, false, false}, {NO_TABLES, 81, false, false},
    {TOO_BUSY, 159, true, false},  {NO_LOGIN, 192, false, true},  {NO_LOGIN, 193, false, true},
    {NO_LOGIN, 194, false, true},  {NO_SHARD, 198, true, false},  {TOO_BUSY, 202, true, false},
    {NO_SHARD, 209, true, false},  {NO_SHARD, 210, true, false},  {TOO_BUSY, 241, true, false},
    {TOO_BUSY, 252, true, false},  {NO_SHARD, 279, true, false},  {TOO_BUSY, 394, true, false},
    {TOO_BUSY, 439, true, false},  {NO_LOGIN, 516, false, true},  {TOO_BUSY, 745, true, false},
    {NO_SHARD, 1000, true, false},
};

// The server's "Code: 60. DB::Exception: ...", which may follow rows; NULL if there is none.
static const char *find_exception(const struct text *body)
{
    const char *end = text_string(body) + body->length;
    for (const char *at = text_string(body); (at = memmem(at, end - at, "Code: ", 6)); at++)
        if (memmem(at, min_u64(end - at, 80), "Exception", 9))
            return at;
    return NULL;
}

static void explain_exception(const struct failure *failure, const char *exception,
                              bool *may_recover, struct error *err)
{
    struct known_error known = {"the server refused", 0, failure->status == HTTP_OK, false};
    long code = strtol(exception + strlen("Code: "), NULL, 10);
    for (size_t i = 0; i < COUNT_OF(known_errors); i++)
        if (known_errors[i].code == code)
            known = known_errors[i];
    *may_recover = known.passes;
    char quoted[MOST_QUOTED + 1] = "";
    for (size_t i = 0; !known.is_private && i < MOST_QUOTED && exception[i]; i++)
        quoted[i] = (char)(exception[i] == '\n' ? ' ' : exception[i]);
    error_set(err, ERROR_INPUT, "%s: %s%s%s%s", failure->url,
              failure->status == HTTP_OK ? "the reply broke off: " : "", known.cause,
              *quoted ? ": " : "", quoted);
}

// The body is some other program's, and is not quoted: it may echo the request.
static void explain_status(const struct failure *failure, bool *may_recover, struct error *err)
{
    long status = failure->status;
    *may_recover = status == HTTP_TIMEOUT || status == HTTP_TOO_MANY ||
                   (status >= HTTP_SERVER_ERROR && status != HTTP_NOT_IMPLEMENTED);
    const char *cause = "this is not ClickHouse's HTTP interface, which is on port 8123 or 8443";
    if (status == HTTP_PROXY_LOGIN)
        cause = "the proxy wants a user and a password, or other ones; see https_proxy, http_proxy "
                "and no_proxy";
    else if (failure->is_proxys_status)
        cause = "the proxy refuses to connect to it; see https_proxy and no_proxy";
    else if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
        cause = NO_LOGIN;
    else if (status == HTTP_TOO_LARGE)
        cause = "the request is too large for the server or a proxy before it; raise that limit, "
                "such as nginx's client_max_body_size";
    else if (status >= HTTP_FIRST_REDIRECT && status < HTTP_BAD_REQUEST)
        cause = "it redirects, which is not followed; give the final URL, which may start with "
                "https://";
    error_set(err, ERROR_INPUT, "%s: %s (HTTP status %ld)", failure->url,
              *may_recover ? "the server is not available" : cause, status);
}

static const char *transfer_cause(const struct failure *failure, bool *may_recover)
{
    *may_recover = false;
    switch (failure->curl_code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return "its certificate cannot be verified; CPFLEET_CA_FILE names a private authority's";
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
        return "it does not speak HTTP; ClickHouse does on port 8123 or 8443";
    case CURLE_OUT_OF_MEMORY:
        return "out of memory";
    default:
        *may_recover = true;
        return failure->status ? "the reply broke off" : "cannot reach the server";
    }
}

// libcurl's own words may quote a proxy's URL, or any piece of one that it cannot parse.
static void explain_transfer(const struct failure *failure, bool *may_recover, struct error *err)
{
    static const char *const variables[] = {"https_proxy", "HTTPS_PROXY", "http_proxy", "all_proxy",
                                            "ALL_PROXY"};
    const char *cause = transfer_cause(failure, may_recover), *detail = failure->curl_detail;
    const char *summary = curl_easy_strerror(failure->curl_code);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *proxy = getenv(variables[i]);
        if (proxy && strchr(proxy, '@')) {
            error_set(err, ERROR_INPUT, "%s: %s: %s; if it goes through a proxy, check %s",
                      failure->url, cause, summary, variables[i]);
            return;
        }
    }
    error_set(err, ERROR_INPUT, "%s: %s: %s", failure->url, cause, *detail ? detail : summary);
}

bool failure_explain(const struct failure *failure, bool *may_recover, struct error *err)
{
    const char *exception = find_exception(failure->body);
    if (exception)
        explain_exception(failure, exception, may_recover, err);
    else if (failure->status && failure->status != HTTP_OK)
        explain_status(failure, may_recover, err);
    else if (failure->curl_code && failure->curl_code != CURLE_WRITE_ERROR) // that one is ours
        explain_transfer(failure, may_recover, err);
    else
        return false;
    return true;
}
