#include "query/group/frame_classes.h"

#include "store/sql_text.h"

uint32_t *classify_frames(struct stack_tree *stacks, const struct key_list *keys,
                          struct tuple_table *classes, struct error *err)
{
    struct key_values values[MOST_KEYS];
    for (size_t i = 0; i < keys->count; i++)
        values[i] = (struct key_values){
            .selection = stacks->selection, .key = &keys->items[i], .texts = &stacks->series.texts};
    classes->width = keys->count;
    uint32_t *numbers = calloc(stacks->frames.count, sizeof *numbers);
    bool ok = numbers || fail_no_memory(err);
    for (size_t id = 1; ok && id < stacks->frames.count; id++) {
        const struct frame *frame = &stacks->frames.items[id];
        uint64_t class[MOST_KEYS];
        for (size_t i = 0; ok && i < keys->count; i++) {
            const char *value = NULL;
            ok = keys->items[i].reads ||
                 key_value_of_frame(&values[i], stack_tree_symbol_id(stacks, frame->symbol_id),
                                    frame->file, &value, err);
            class[i] = word_of_text(value);
        }
        ok = ok && ((numbers[id] = tuple_number(classes, class)) || fail_no_memory(err));
    }
    for (size_t i = 0; i < keys->count; i++)
        key_values_deinit(&values[i]);
    if (ok)
        return numbers;
    free(numbers);
    return NULL;
}

const char *classified_value(const struct stack_tree *stacks, const struct key_list *keys,
                             uint32_t series, const uint64_t *class, size_t position)
{
    const struct key *key = &keys->items[position];
    return key->reads ? series_value(&stacks->series, series, key->name)
                      : text_of_word(class[position]);
}

bool add_key_words(struct word_table *table, const struct stack_tree *stacks,
                   const struct key_list *keys, uint32_t series, const uint64_t *class,
                   struct error *err)
{
    for (size_t i = 0; i < keys->count; i++)
        if (!WORD_TABLE_ADD(table, err,
                            word_of_text(classified_value(stacks, keys, series, class, i))))
            return false;
    return true;
}

bool create_keyed_table(struct word_table *table, const struct stack_tree *stacks,
                        const struct key_list *keys, const char *name, const char *columns,
                        struct error *err)
{
    struct text all = {0};
    text_append_string(&all, columns);
    for (size_t i = 0; i < keys->count; i++)
        text_format(&all, ", key_%zu %s", i, keys->items[i].is_number ? "DIGITS" : "TEXT");
    bool ok = word_table_create(&stacks->selection->store, table, name, sql_string(&all), err);
    text_deinit(&all);
    return ok;
}
