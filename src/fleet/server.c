#include "fleet/server.h"

#include "base/embed.h"
#include "fleet/failures.h"

#include <curl/curl.h>
#include <time.h>
#include <zstd.h>

EMBED_FILE(fleet_pins_sql, "sql/clickhouse/pins.sql");

enum {
    CONNECT_SECONDS = 10,
    FIRST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 8000,
    KEPT_BYTES = 4096, // of a reply, for its error
    BLOCK_BYTES = 1 << 20,
    BLOCK_CHECKSUM_BYTES = 16,
    BLOCK_HEADER_BYTES = 9,
    BLOCK_IS_ZSTD = 0x90,
};

#define SELECT_SETTINGS \
    "default_format=RowBinary&enable_http_compression=1&http_zlib_compression_level=1"
#define INSERT_SETTINGS "decompress=1&http_native_compression_disable_checksumming_on_decompress=1"
#define KEYS_SETTINGS "&wanted_format=RowBinary&wanted_structure=key%20FixedString(16)"

// What is wrong with it is not quoted, as it may hold a password.
static bool parse_url(struct server *server, struct error *err)
{
    CURLU *url = curl_url();
    if (!url)
        return fail_no_memory(err);
    const char *given = server->options.url, *fault = NULL;
    CURLUcode code = curl_url_set(url, CURLUPART_URL, given, 0);
    if (strncasecmp(given, "http://", 7) != 0 && strncasecmp(given, "https://", 8) != 0)
        fault = "it does not start with http:// or https://";
    else if (strpbrk(given, "@?#")) // anywhere: a password with a slash would pass for a path
        fault =
            "it has credentials or parameters; use CPFLEET_USER and CPFLEET_PASSWORD, or .netrc";
    else if (code)
        fault = curl_url_strerror(code);
    else
        curl_url_get(url, CURLUPART_URL, &server->url, 0);
    curl_url_cleanup(url);
    if (fault)
        return FAIL(err, ERROR_USAGE, "the server's URL is not like https://HOST:8443: %s", fault);
    return server->url || fail_no_memory(err);
}

bool server_open(struct server *server, const struct server_options *options, struct error *err)
{
    *server = (struct server){.options = *options};
    if (!parse_url(server, err))
        return false;
    CURL *curl = server->curl = curl_easy_init();
    bool has_login = options->user || options->password;
    bool failed = !curl || curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip") ||
                  curl_easy_setopt(curl, CURLOPT_USERAGENT, "cpfleet") ||
                  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT,
                                   (long)min_u64(CONNECT_SECONDS, options->timeout)) ||
                  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L) ||
                  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)options->timeout) ||
                  (options->ca_file && curl_easy_setopt(curl, CURLOPT_CAINFO, options->ca_file)) ||
                  (has_login ? curl_easy_setopt(curl, CURLOPT_USERNAME,
                                                options->user ? options->user : "default") ||
                                   curl_easy_setopt(curl, CURLOPT_PASSWORD, options->password)
                             : curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL));
    return !failed || fail_no_memory(err);
}

void server_close(struct server *server)
{
    curl_easy_cleanup(server->curl);
    curl_free(server->url);
}

// Between half and all of it, so that hosts that failed together do not return together.
static void pause_for(uint64_t milliseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    milliseconds -= hash_integer(time.tv_nsec) % (milliseconds / 2);
    time = (struct timespec){(time_t)(milliseconds / 1000), (long)(milliseconds % 1000 * 1000000)};
    nanosleep(&time, NULL);
}

bool server_retry(struct server *server, bool (*attempt)(void *context, struct error *err),
                  void *context, struct error *err)
{
    uint64_t pause = FIRST_PAUSE_MS;
    for (unsigned retries = 0;; retries++) {
        server->may_recover = false;
        if (attempt(context, err))
            return true;
        if (!server->may_recover || retries == server->options.retries) {
            struct error last = *err;
            return retries &&
                   FAIL(err, last.kind, "%s (tried %u times)", last.message, retries + 1);
        }
        pause_for(pause);
        pause = min_u64(2 * pause, LONGEST_PAUSE_MS);
    }
}

bool server_fail_incomplete(struct server *server, const char *what, struct error *err)
{
    server->may_recover = true;
    return FAIL(
        err, ERROR_INPUT,
        "%s: the reply does not hold %s: it broke off, a shard has lost rows, or this is no "
        "ClickHouse server",
        server->url, what);
}

struct exchange {
    struct server *server;
    struct row_reader *reader; // NULL if the reply must be empty
    struct error *err;
    bool was_refused; // by the reader, and `err` is filled
    size_t received, received_when_refused;
    struct text kept; // the start of an error, or the end of a result
};

// A row that makes no sense may be the start of an error's text, so a little more is read.
static size_t receive(char *bytes, size_t one, size_t size, void *context)
{
    struct exchange *exchange = context;
    struct text *kept = &exchange->kept;
    long status = 0;
    curl_easy_getinfo(exchange->server->curl, CURLINFO_RESPONSE_CODE, &status);
    bool is_result = status == HTTP_OK && exchange->reader && !exchange->was_refused;
    if (is_result && kept->length > KEPT_BYTES) {
        memmove(kept->bytes, kept->bytes + kept->length - KEPT_BYTES, KEPT_BYTES);
        kept->length = KEPT_BYTES;
    }
    text_append(kept, bytes, size);
    exchange->received += size;
    if (is_result) {
        exchange->received_when_refused = exchange->received;
        exchange->was_refused = !row_reader_feed(exchange->reader, bytes, size, exchange->err);
    }
    return exchange->received - exchange->received_when_refused > KEPT_BYTES ? 0 : one * size;
}

static bool judge(struct exchange *exchange, CURLcode code, const char *detail)
{
    struct server *server = exchange->server;
    long status = 0;
    curl_easy_getinfo(server->curl, CURLINFO_RESPONSE_CODE, &status);
    bool is_whole = exchange->reader ? !exchange->reader->pending.length : !exchange->received;
    if (!code && status == HTTP_OK && is_whole && !exchange->was_refused)
        return true;

    long of_proxy = 0;
    curl_easy_getinfo(server->curl, CURLINFO_HTTP_CONNECTCODE, &of_proxy);
    bool is_proxys = of_proxy && of_proxy != HTTP_OK;
    struct failure failure = {server->url,     code,     detail, is_proxys ? of_proxy : status,
                              &exchange->kept, is_proxys};
    if (failure_explain(&failure, &server->may_recover, exchange->err) || exchange->was_refused)
        return false;
    return server_fail_incomplete(server, "whole rows", exchange->err);
}

// The body has been set.
static bool perform(struct server *server, const char *parameters, struct row_reader *reader,
                    struct error *err)
{
    CURL *curl = server->curl;
    struct exchange exchange = {.server = server, .reader = reader, .err = err};
    char detail[CURL_ERROR_SIZE] = "";
    struct text url = {0};
    text_format(&url, "%s?%s%s", server->url, parameters, server->pins);
    // To wait for "100 Continue" costs a round trip.
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    bool ok = (headers && !url.failed && !curl_easy_setopt(curl, CURLOPT_URL, url.bytes)) ||
              fail_no_memory(err);
    if (ok) {
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange);
        ok = judge(&exchange, curl_easy_perform(curl), detail);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, NULL);
    }
    curl_slist_free_all(headers);
    text_deinit(&url);
    text_deinit(&exchange.kept);
    return ok;
}

static void set_body(struct server *server, const char *bytes, size_t size)
{
    curl_easy_setopt(server->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    curl_easy_setopt(server->curl, CURLOPT_POSTFIELDS, bytes);
}

bool server_execute(struct server *server, const char *sql, struct error *err)
{
    if (!sql)
        return fail_no_memory(err);
    set_body(server, sql, strlen(sql));
    return perform(server, "default_format=RowBinary", NULL, err);
}

static bool take_pins(void *context, struct reply_row *row, struct error *err)
{
    (void)err;
    struct server *server = context;
    const char *pins = take_string(row);
    size_t length = strspn(pins, "abcdefghijklmnopqrstuvwxyz01_=&");
    if (*pins == '&' && !pins[length] && length < sizeof server->pins)
        memcpy(server->pins, pins, length + 1);
    return true;
}

// Every server has some of these settings.
static bool pin_settings(struct server *server, struct error *err)
{
    if (*server->pins)
        return true;
    struct row_reader reader = ROW_READER("s", take_pins, server);
    set_body(server, fleet_pins_sql, strlen(fleet_pins_sql));
    bool ok = perform(server, SELECT_SETTINGS, &reader, err) &&
              (*server->pins || server_fail_incomplete(server, "its settings", err));
    row_reader_deinit(&reader);
    return ok;
}

// ClickHouse's own framing, the only way to give an old server zstd, which takes a fraction of
// gzip's time. zstd's checksum stands in for the frame's, a CityHash.
static void compress_rows(const struct text *rows, struct text *blocks)
{
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    size_t capacity = ZSTD_compressBound(BLOCK_BYTES);
    char *packed = malloc(capacity);
    blocks->failed = rows->failed || !zstd || !packed ||
                     ZSTD_isError(ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1)) ||
                     ZSTD_isError(ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1));
    for (size_t at = 0; at < rows->length && !blocks->failed; at += BLOCK_BYTES) {
        size_t size = min_u64(BLOCK_BYTES, rows->length - at);
        size_t packed_size = ZSTD_compress2(zstd, packed, capacity, rows->bytes + at, size);
        blocks->failed = ZSTD_isError(packed_size);
        text_append(blocks, (char[BLOCK_CHECKSUM_BYTES]){0}, BLOCK_CHECKSUM_BYTES);
        put_unsigned(blocks, BLOCK_IS_ZSTD, 1);
        put_unsigned(blocks, BLOCK_HEADER_BYTES + packed_size, 4);
        put_unsigned(blocks, size, 4);
        text_append(blocks, packed, blocks->failed ? 0 : packed_size);
    }
    free(packed);
    ZSTD_freeCCtx(zstd);
}

bool server_insert(struct server *server, const char *table, const struct text *rows,
                   struct error *err)
{
    if (!rows->length && !rows->failed)
        return true;
    if (!pin_settings(server, err))
        return false;
    struct text parameters = {0}, blocks = {0};
    text_format(&parameters, INSERT_SETTINGS "&query=INSERT+INTO+cpfleet.%s+FORMAT+RowBinary",
                table);
    compress_rows(rows, &blocks);
    set_body(server, blocks.bytes, blocks.length);
    bool ok = (!(parameters.failed || blocks.failed) || fail_no_memory(err)) &&
              perform(server, parameters.bytes, NULL, err);
    text_deinit(&parameters);
    text_deinit(&blocks);
    return ok;
}

// The query is a field of the form: an old server's limit of 16 kB on a URL is too little for the
// name of a C++ function.
static bool select_with_keys(struct server *server, const char *sql, const struct tuple_table *keys,
                             struct row_reader *reader, struct error *err)
{
    if (!tuple_count(keys))
        return true;
    curl_mime *form = curl_mime_init(server->curl);
    curl_mimepart *query = curl_mime_addpart(form), *part = curl_mime_addpart(form);
    bool failed = !query || !part || curl_mime_name(query, "query") ||
                  curl_mime_data(query, sql, CURL_ZERO_TERMINATED) ||
                  curl_mime_name(part, "wanted") || curl_mime_filename(part, "wanted") ||
                  curl_mime_data(part, (const char *)keys->words.items,
                                 tuple_count(keys) * sizeof(struct content_key)) ||
                  curl_easy_setopt(server->curl, CURLOPT_MIMEPOST, form);
    bool ok = (!failed || fail_no_memory(err)) &&
              perform(server, SELECT_SETTINGS KEYS_SETTINGS, reader, err);
    curl_easy_setopt(server->curl, CURLOPT_MIMEPOST, NULL);
    curl_mime_free(form);
    return ok;
}

bool server_select(struct server *server, const char *sql, const struct tuple_table *wanted,
                   struct row_reader reader, struct error *err)
{
    if (!sql)
        return fail_no_memory(err);
    if (!pin_settings(server, err))
        return false;
    if (!wanted)
        set_body(server, sql, strlen(sql));
    bool ok = wanted ? select_with_keys(server, sql, wanted, &reader, err)
                     : perform(server, SELECT_SETTINGS, &reader, err);
    row_reader_deinit(&reader);
    return ok;
}
