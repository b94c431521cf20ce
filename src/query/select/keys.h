// What --by can group by. A key is an SQL expression on an `item` or on a `frame`.
#pragma once

#include "base/containers/arena.h"
#include "query/select/items.h"

// The symbol of a wait that has no stack.
#define NO_STACK_NAME "[no stack]"
enum {
    NO_STACK_SYMBOL = -2,
};

// On a frame: a column of its symbol's facts, and the name of a symbol that has none.
#define OF_SYMBOL(column, otherwise)                                                               \
    "coalesce((SELECT " column " FROM symbol_facts WHERE symbol_id = frame.symbol_id), " otherwise \
    ")"
#define MADE_NAME "iif(frame.symbol_id = -1, '[hidden]', '" NO_STACK_NAME "')"

// On a row of recordings: its name, with its id where that is needed to tell it from others.
#define RECORDING_TITLE                                                                      \
    "iif(name IS NULL OR name IN (SELECT name FROM recordings GROUP BY 1 HAVING count(*) > " \
    "1), "                                                                                   \
    "coalesce(name, '') || '#' || id, name)"

#define RECORDING_OF_ITEM "(SELECT recording_id FROM machine_info WHERE id = item.machine_id)"

enum {
    MOST_KEYS = 12,
};

struct stable_names;

struct key {
    const char *name; // as in --by, and of its column
    const char *sql;
    unsigned reads; // a bit for each field; 0 for a key of a frame, which has symbol_id and file
    bool is_number;
    const struct stable_names *stable; // through which its values go, or NULL
};

// All zeros is an empty list.
struct key_list {
    struct key items[MOST_KEYS];
    size_t count;
    struct arena strings;
};

// Adds those that are not there yet, from a list such as "process,label:release". An unknown key is
// a usage error, and one that the database has no values for is an input error.
bool keys_parse(struct key_list *keys, const char *list, const struct store *store,
                struct error *err);
void keys_deinit(struct key_list *keys);

// Its SQL gives a function's name, and its value is that name's package.
static inline bool key_is_package(const struct key *key)
{
    return strcmp(key->name, "package") == 0;
}

// By its own name, and not for a label or a field; NULL if there is none.
const struct key *key_named(const char *name);

// Its position, or -1.
int keys_find(const struct key_list *keys, const char *name);
bool keys_read_frames(const struct key_list *keys);
// What they read of an item, together.
unsigned keys_reads(const struct key_list *keys);

// The key that a word means, in our spelling or in perf's; NULL if none.
const char *key_meant_by(const char *word, size_t length);
