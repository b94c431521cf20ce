#include "import/script_payload.h"

#include <ctype.h>

// Takes `name=` or, as system calls have it, `name:` off the start of a word.
static bool take_name(struct cursor *word, struct cursor *name)
{
    const unsigned char *at = word->at;
    while (at < word->end && (isalpha(*at) || *at == '_' || (at > word->at && isdigit(*at))))
        at++;
    if (at == word->at || at == word->end || !(*at == '=' || (*at == ':' && at + 1 == word->end)))
        return false;
    *name = between(word->at, at);
    word->at = at + 1;
    return true;
}

static bool add_field(struct importer *importer, struct cursor name, struct cursor value)
{
    value = trimmed(value);
    drop_end(&value, "==>");
    drop_end(&value, ",");
    value = trimmed(value);
    int64_t number;
    uint64_t bits;
    if (starts_with(value, "0x") && read_hex(value, &bits))
        return importer_field(importer, name, integer_cell((int64_t)bits));
    return importer_field(importer, name,
                          read_signed(value, &number) ? integer_cell(number) : text_cell(value));
}

// A value runs to the next name, so it may hold blanks. What comes before the first is `trace`.
bool script_add_payload(struct importer *importer, struct cursor payload)
{
    struct cursor name = over_string("trace"), next;
    const unsigned char *start = payload.at, *value = start;
    while (cursor_left(&payload)) {
        struct cursor word = cursor_word(&payload);
        if (!take_name(&word, &next))
            continue;
        if (next.at > start && !add_field(importer, name, between(value, next.at)))
            return false;
        name = next;
        value = word.at;
    }
    return start == payload.end || add_field(importer, name, between(value, payload.end));
}
