// Reads the values of options as people type them. Each function reads at *at, after any blanks,
// and steps over what it accepts.
#pragma once

#include "base/compiler.h"

enum {
    BILLION = 1000000000,
};

// '\0' takes the end.
bool take_character(const char **at, char wanted);
bool take_integer(const char **at, int64_t *value);
// A decimal with up to nine places, in billionths: a double would lose nanoseconds.
bool take_decimal(const char **at, int64_t *value);
// In nanoseconds, from a decimal and one of ns, us, ms, s, m, min, h, d and w; by default seconds.
bool take_duration(const char **at, int64_t *value);

// One of the values between a list's commas. Set `rest` to the list; a step gives false at its end.
struct list_entry {
    const char *rest;
    const char *whole, *word; // with the blanks around it, which may be meant, and without
    size_t whole_length, word_length;
};
bool take_list_entry(struct list_entry *entry);
