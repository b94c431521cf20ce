// A ClickHouse server's HTTP interface.
//
// Status 200 proves nothing: the server sends it before it has the result, and adds a later error
// to the body. So whoever selects must know from the rows themselves that all have come.
#pragma once

#include "fleet/row_binary.h"

struct server_options {
    const char *url;
    const char *user, *password; // both NULL: as .netrc says, if it does
    const char *ca_file;         // NULL: the system's certificates
    unsigned retries;
    unsigned timeout; // seconds of silence
};

struct server {
    struct server_options options;
    void *curl;
    char *url;        // holds no credentials
    bool may_recover; // from the latest failure
    char pins[2048];  // the answer to pins.sql, which the first select or insert asks
};

// Needs a close even after a failure. It connects at the first request.
bool server_open(struct server *server, const struct server_options *options, struct error *err);
void server_close(struct server *server);

// Runs `attempt` until it succeeds, fails for good, or has had its retries. It must start afresh
// each time, since a request that fails may have passed on some rows, or stored some.
bool server_retry(struct server *server, bool (*attempt)(void *context, struct error *err),
                  void *context, struct error *err);

bool server_execute(struct server *server, const char *sql, struct error *err);
bool server_insert(struct server *server, const char *table, const struct text *rows,
                   struct error *err);

// `wanted` is NULL, or keys that the query reads as the table of that name. The reader is used up.
bool server_select(struct server *server, const char *sql, const struct tuple_table *wanted,
                   struct row_reader reader, struct error *err);

// For rows that lack something, or that nobody asked for. Always false.
bool server_fail_incomplete(struct server *server, const char *what, struct error *err);
