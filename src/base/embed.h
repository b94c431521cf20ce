// Builds a file of sql/ or src/, such as a query or a page, into the program as a string.
#pragma once

// At file scope: EMBED_FILE(top_query, "sql/reports/top.sql"); the path is from the project's root.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a name being declared
#define EMBED_FILE(name, path)                                                        \
    __asm__(".pushsection .rodata\n"                                                  \
            ".globl " #name "\n.hidden " #name "\n" #name ":\n.incbin \"" path "\"\n" \
            ".byte 0\n.popsection");                                                  \
    extern const char name[] __attribute__((visibility("hidden")))
// NOLINTEND(bugprone-macro-parentheses)
