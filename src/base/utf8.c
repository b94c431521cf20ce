#include "base/utf8.h"

#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

// The length of the character at `s`, or of the longest start of one, which is at least 1.
static size_t measure(const unsigned char *s, size_t left, bool *valid)
{
    unsigned lead = s[0];
    if (lead < 0xc2 || lead > 0xf4) {
        *valid = lead < 0x80;
        return 1;
    }
    size_t wanted = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t length = 1;
    for (; length < wanted && length < left && s[length] >= low && s[length] <= high; length++) {
        low = 0x80;
        high = 0xbf;
    }
    *valid = length == wanted;
    return length;
}

bool utf8_is_valid(const char *bytes, size_t length)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) { // nearly all is ASCII
        memcpy(&word, bytes + at, sizeof word);
        if (word & 0x8080808080808080U)
            break;
    }
    bool valid = true;
    while (at < length && valid)
        at += measure((const unsigned char *)bytes + at, length - at, &valid);
    return valid;
}

// Embeddings, overrides and isolates, which make a terminal show text in another order.
static bool turns_text_round(const unsigned char *s)
{
    return s[0] == 0xe2 && ((s[1] == 0x80 && s[2] >= 0xaa && s[2] <= 0xae) ||
                            (s[1] == 0x81 && s[2] >= 0xa6 && s[2] <= 0xa9));
}

static void append_cleaned(struct text *text, const char *bytes, size_t length, bool for_terminal)
{
    for (size_t at = 0, size; at < length; at += size) {
        const unsigned char *s = (const unsigned char *)bytes + at;
        // Plain ASCII, which is nearly all, goes in runs.
        for (size = 0; at + size < length && s[size] >= ' ' && s[size] < 0x7f;)
            size++;
        if (size) {
            text_append(text, s, size);
            continue;
        }
        bool valid;
        size = measure(s, length - at, &valid);
        if (!valid)
            text_append_string(text, REPLACEMENT_CHARACTER);
        else if (for_terminal && (s[0] < 0x20 || s[0] == 0x7f || (s[0] == 0xc2 && s[1] < 0xa0)))
            text_format(text, "\\x%02x", s[size - 1]);
        else if (for_terminal && turns_text_round(s))
            text_format(text, "\\u20%02x", (s[1] & 1) << 6 | (s[2] & 0x3f));
        else
            text_append(text, s, size);
    }
}

void text_append_utf8(struct text *text, const char *bytes, size_t length)
{
    append_cleaned(text, bytes, length, false);
}

void text_append_printable(struct text *text, const char *string)
{
    append_cleaned(text, string, strlen(string), true);
}
