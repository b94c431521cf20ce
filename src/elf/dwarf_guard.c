#include "elf/dwarf_guard.h"

#include <elfutils/libdw.h>
#include <errno.h>
#include <setjmp.h>

// libdw's handler takes no argument, so this cannot be passed. It is NULL outside a guard.
static _Thread_local jmp_buf *innermost_guard;

__attribute__((noreturn)) static void leave_guard(void)
{
    longjmp(*innermost_guard, 1);
}

bool dwarf_guard_run(bool (*work)(void *argument), void *argument)
{
    jmp_buf here, *outer = innermost_guard;
    volatile bool ok = false;
    innermost_guard = &here;
    errno = 0;
    if (setjmp(here) == 0)
        ok = work(argument) && errno != ENOMEM;
    innermost_guard = outer;
    return ok;
}

struct Dwarf *dwarf_guard_adopt(struct Dwarf *dwarf)
{
    if (dwarf)
        dwarf_new_oom_handler(dwarf, leave_guard);
    return dwarf;
}
