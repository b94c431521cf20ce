#include "query/select/fields.h"

#include "query/select/nearest.h"
#include "store/sql_text.h"

static bool has_value(const struct store *store, const char *name, const char *condition,
                      int64_t *found, struct error *err)
{
    struct text sql = {0};
    text_format(&sql, "SELECT 1 FROM sample_fields WHERE %s AND name = ", condition);
    sql_quote(&sql, name, strlen(name));
    bool ok = store_number(store, sql_string(&sql), found, err);
    text_deinit(&sql);
    return ok;
}

bool field_require(const struct store *store, const char *name, struct error *err)
{
    int64_t found;
    return has_value(store, name, "1", &found, err) &&
           (found || fail_with_nearest(store, "field", name,
                                       "SELECT DISTINCT name FROM sample_fields", err));
}

void append_field(struct text *sql, const char *value, const char *sample, const char *name)
{
    text_format(sql, "(SELECT %s FROM sample_fields WHERE sample_id = %s AND +name = ", value,
                sample);
    sql_quote(sql, name, strlen(name));
    text_append_string(sql, ")");
}

bool field_is_number(const struct store *store, const char *name, bool *is_number,
                     struct error *err)
{
    int64_t has_other;
    bool ok = has_value(store, name, "typeof(value) NOT IN ('integer', 'null')", &has_other, err);
    *is_number = !has_other;
    return ok;
}
