#include "query/select/keys.h"

#include "query/select/fields.h"
#include "query/select/nearest.h"
#include "query/select/typed.h"
#include "store/sql_text.h"

#define LABEL_PREFIX "label:"
#define FIELD_PREFIX "field:"
#define PROCESS "(SELECT comm FROM comms WHERE id = item.comm_id)"

static const struct key known[] = {
    {"function", OF_SYMBOL("name", MADE_NAME), 0, false, NULL},
    {"dso", OF_SYMBOL("dso", MADE_NAME), 0, false, NULL},
    {"package", OF_SYMBOL("name", MADE_NAME), 0, false, NULL},
    {"file", "frame.file", 0, false, NULL},
    {"process", PROCESS, READS(ITEM_COMM), false, NULL},
    {"thread",
     "coalesce((SELECT comm FROM comms WHERE c_thread_id = item.thread_id "
     "AND c_time <= iif(item.time = -1, 9e999, item.time) ORDER BY c_time DESC, id DESC LIMIT "
     "1), " PROCESS ")",
     READS(ITEM_THREAD) | READS(ITEM_COMM) | READS(ITEM_TIME), false, NULL},
    {"pid", "(SELECT pid FROM threads WHERE id = item.thread_id)", READS(ITEM_THREAD), true, NULL},
    {"tid", "(SELECT tid FROM threads WHERE id = item.thread_id)", READS(ITEM_THREAD), true, NULL},
    {"cpu", "nullif(item.cpu, -1)", READS(ITEM_CPU), true, NULL},
    {"state", "coalesce(item.state, 'running')", READS(ITEM_STATE), false, NULL},
    {"host", "(SELECT hostname FROM recordings WHERE id = " RECORDING_OF_ITEM ")",
     READS(ITEM_MACHINE), false, NULL},
    {"recording", "(SELECT " RECORDING_TITLE " FROM recordings WHERE id = " RECORDING_OF_ITEM ")",
     READS(ITEM_MACHINE), false, NULL},
};

static bool is_word(const char *word, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(word, name, length) == 0;
}

const char *key_meant_by(const char *word, size_t length)
{
    static const char *const perfs[][2] = {{"comm", "thread"},
                                           {"sym", "function"},
                                           {"symbol", "function"},
                                           {"srcfile", "file"},
                                           {"tgid", "pid"}};
    for (size_t i = 0; i < COUNT_OF(perfs); i++)
        if (is_word(word, length, perfs[i][0]))
            return perfs[i][1];
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (is_word(word, length, known[i].name))
            return known[i].name;
    return NULL;
}

const struct key *key_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(known[i].name, name) == 0)
            return &known[i];
    return NULL;
}

int keys_find(const struct key_list *keys, const char *name)
{
    for (size_t i = 0; i < keys->count; i++)
        if (strcmp(keys->items[i].name, name) == 0)
            return (int)i;
    return -1;
}

static bool make_label_key(struct key_list *keys, const char *word, size_t length,
                           const struct store *store, struct key *key, struct error *err)
{
    const char *label =
        arena_copy_text(&keys->strings, word + strlen(LABEL_PREFIX), length - strlen(LABEL_PREFIX));
    if (!label)
        return fail_no_memory(err);
    struct text literal = {0};
    sql_quote(&literal, label, strlen(label));
    *key = (struct key){
        arena_format(&keys->strings, LABEL_PREFIX "%s", label),
        arena_format(&keys->strings,
                     "(SELECT value FROM recording_labels WHERE recording_id = " RECORDING_OF_ITEM
                     " AND key = %s)",
                     text_string(&literal)),
        READS(ITEM_MACHINE), false, NULL};
    const char *labels = "SELECT DISTINCT key FROM recording_labels";
    const char *find =
        !literal.failed && key->name && key->sql
            ? arena_format(&keys->strings, "SELECT %s IN (%s)", text_string(&literal), labels)
            : NULL;
    text_deinit(&literal);
    int64_t exists;
    return store_number(store, find, &exists, err) &&
           (exists || fail_with_nearest(store, "label", label, labels, err));
}

static bool make_field_key(struct key_list *keys, const char *word, size_t length,
                           const struct store *store, struct key *key, struct error *err)
{
    const char *field =
        arena_copy_text(&keys->strings, word + strlen(FIELD_PREFIX), length - strlen(FIELD_PREFIX));
    if (!field)
        return fail_no_memory(err);
    if (!field_require(store, field, err) || !field_is_number(store, field, &key->is_number, err))
        return false;
    struct text sql = {0};
    append_field(&sql,
                 key->is_number ? "value" : "iif(typeof(value) = 'blob', hex(value), '' || value)",
                 SAMPLE_OF("item.id"), field);
    key->name = arena_format(&keys->strings, FIELD_PREFIX "%s", field);
    key->sql = sql.failed ? NULL : arena_copy_string(&keys->strings, text_string(&sql));
    key->reads = READS(ITEM_ID);
    text_deinit(&sql);
    return (key->name && key->sql) || fail_no_memory(err);
}

static bool starts_with(const char *word, size_t length, const char *prefix)
{
    return length > strlen(prefix) && is_word(word, strlen(prefix), prefix);
}

static bool find_key(struct key_list *keys, const char *word, size_t length,
                     const struct store *store, struct key *key, struct error *err)
{
    if (starts_with(word, length, FIELD_PREFIX))
        return make_field_key(keys, word, length, store, key, err);
    if (starts_with(word, length, LABEL_PREFIX))
        return make_label_key(keys, word, length, store, key, err);
    const char *name = key_meant_by(word, length);
    if (!name)
        return FAIL(
            err, ERROR_USAGE,
            "--by needs keys, as in --by process,function, not '%.*s'; they are function, dso, "
            "package, file, process, thread, pid, tid, cpu, state, host, recording, label:KEY and "
            "field:NAME",
            (int)min_u64(length, 200), word);
    *key = *key_named(name);
    if (strcmp(name, "pid") == 0)
        return store_require(store, STORE_PIDS, "--by ", name, err);
    return strcmp(name, "file") != 0 || store_require(store, STORE_FILES, "--by ", name, err);
}

bool keys_parse(struct key_list *keys, const char *list, const struct store *store,
                struct error *err)
{
    for (struct list_entry entry = {.rest = list}; take_list_entry(&entry);) {
        struct key key = {.name = ""};
        if (!find_key(keys, entry.word, entry.word_length, store, &key, err))
            return false;
        if (keys_find(keys, key.name) < 0) {
            if (keys->count == MOST_KEYS)
                return FAIL(err, ERROR_USAGE, "--by takes at most %d keys", MOST_KEYS);
            keys->items[keys->count++] = key;
        }
    }
    return true;
}

void keys_deinit(struct key_list *keys)
{
    arena_deinit(&keys->strings);
}

bool keys_read_frames(const struct key_list *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        if (!keys->items[i].reads)
            return true;
    return false;
}

unsigned keys_reads(const struct key_list *keys)
{
    unsigned reads = 0;
    for (size_t i = 0; i < keys->count; i++)
        reads |= keys->items[i].reads;
    return reads;
}
