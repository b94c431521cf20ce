// Whose JIT a process's generated code comes from, as far as that bears on its stacks.
#pragma once

// Of two in one process the later counts: Python makes code only on request.
enum runtime {
    RUNTIME_OTHER,
    RUNTIME_PYTHON,
    RUNTIME_NODE,
    RUNTIME_JAVA,
};

// That of a process which maps a file with this base name.
enum runtime runtime_in(const char *name);
