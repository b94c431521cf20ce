#include "support/span_recording.h"

#include <stdio.h>
#include <string.h>

void add_span_events(struct builder *b, const struct span_events_spec *spec)
{
    static const char *const events[][2] = {
        {"raw_syscalls:sys_enter", "id"},
        {"raw_syscalls:sys_exit", "id"},
        {"syscalls:sys_enter_newfstat", "__syscall_nr"},
        {"syscalls:sys_exit_newfstat", "__syscall_nr"},
        {"probe_app:f", "sp"},
        {"probe_app:f__return", "sp"},
        {"probe_app:g_1", "sp"},
        {"probe_app:g__return_1", "sp"},
        {"lock:contention_begin", "lock_addr"},
        {"lock:contention_end", "lock_addr"},
        {"sdt_app:query__start", "arg1"},
        {"sdt_app:query__done", "arg1"},
    };
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        struct event_spec event =
            i == RETURN_F || i == QUERY_DONE ? spec->rate_of_ends : spec->rate;
        event.name = spec->unpaired && i == SYS_EXIT ? "raw_syscalls:sys_else" : events[i][0];
        event.type = PERF_TYPE_TRACEPOINT;
        event.config = i + 1;
        event.sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_RAW;
        builder_add_event(b, &event);
        char system[32], format[256];
        const char *colon = strchr(event.name, ':');
        snprintf(system, sizeof system, "%.*s", (int)(colon - event.name), event.name);
        snprintf(format, sizeof format,
                 "name: %s\nID: %zu\nformat:\n\tfield:long %s;\toffset:8;\tsize:8;\tsigned:1;\n%s",
                 colon + 1, i + 1, events[i][1],
                 i % 2 ? "\tfield:long ret;\toffset:16;\tsize:8;\tsigned:1;\n" : "");
        builder_add_tracepoint_format(b, system, format);
    }
}
