#include "fleet/details.h"

#include "fleet/statement.h"

#define WANTED " FROM cpfleet.details WHERE key IN wanted"

void put_detail(struct text *rows, struct content_key key, uint64_t day, const char *name,
                const char *value)
{
    if (!value)
        return;
    put_key(rows, key);
    put_unsigned(rows, day, 2);
    put_string(rows, name);
    put_string(rows, value);
}

struct fetching {
    struct details *details;
    const struct tuple_table *keys;
    uint64_t count;
};

static bool take_count(void *context, struct reply_row *row, struct error *err)
{
    (void)err;
    ((struct fetching *)context)->count = cursor_u64(&row->bytes);
    return true;
}

static bool take_detail(void *context, struct reply_row *row, struct error *err)
{
    struct fetching *fetching = context;
    struct details *details = fetching->details;
    uint32_t number = tuple_find(fetching->keys, take_key(row).words);
    const char *name = string_pool_intern(&details->strings, take_string(row));
    const char *value = string_pool_intern(&details->strings, take_string(row));
    if (!name || !value ||
        !(hash_table_find(&details->names, (uintptr_t)name) ||
          hash_table_add_number(&details->names, (uintptr_t)name, details->names.count + 1)))
        return fail_no_memory(err);
    uint64_t key = pack_u32(number, (uint32_t)hash_table_number(&details->names, (uintptr_t)name));
    return hash_table_find(&details->values, key) ||
           hash_table_add_pointer(&details->values, key, (void *)value) || fail_no_memory(err);
}

bool details_fetch(struct details *details, struct server *server, const struct tuple_table *keys,
                   struct error *err)
{
    struct fetching fetching = {details, keys, tuple_count(keys) ? UINT64_MAX : 0};
    return server_select(server, "SELECT uniqExact(key, name)" WANTED, keys,
                         ROW_READER("8", take_count, &fetching), err) &&
           (!fetching.count || server_select(server, "SELECT key, name, value" WANTED, keys,
                                             ROW_READER("kss", take_detail, &fetching), err)) &&
           (details->values.count >= fetching.count ||
            server_fail_incomplete(server, "all the details", err));
}

void details_deinit(struct details *details)
{
    hash_table_deinit(&details->values);
    hash_table_deinit(&details->names);
    string_pool_deinit(&details->strings);
}

struct cell detail_text(const struct details *details, uint32_t number, const char *name)
{
    const char *pooled = string_pool_find(&details->strings, name);
    uint32_t known = (uint32_t)hash_table_number(&details->names, (uintptr_t)pooled);
    return string_cell(hash_table_pointer(&details->values, pack_u32(number, known)));
}

struct cell detail_number(const struct details *details, uint32_t number, const char *name)
{
    const char *text = detail_text(details, number, name).bytes;
    return optional_integer_cell(text, text ? strtoll(text, NULL, 10) : 0);
}
