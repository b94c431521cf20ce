SELECT content, fingerprint, day, recorded_at, hostname, os_release, arch, perf_version,
       command_line, export_options, name, first_time, last_time, wall_clock_offset, lost_samples,
       complete, has_lines, has_inlines, has_calls, demangled, max_stack,
       arrayMap((k, v) -> (k, v), label_keys, label_values),
       arrayMap((k, s, c, m) -> (k, s, c, m),
                fault_kinds, fault_subjects, fault_counts, fault_messages),
       arrayFilter((whole, e) -> {event},
                   arrayMap((n, u, f, i, r, s, p) -> (n, u, f, i, r, s, p),
                            event_names, event_units, event_frequencies, event_intervals,
                            event_rows, event_samples, event_periods),
                   event_names)
FROM {recordings} WHERE {days} AND content IN wanted
ORDER BY recorded_at, fingerprint
