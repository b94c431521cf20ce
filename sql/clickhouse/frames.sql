SELECT key, dso_key, dso, dso_path, build_id, symbol_source, dso_kind, stable_dso, code, verified,
       function_key, function, kind, linkage_name, sym_start, sym_end, binding, entry_offset,
       file, line, ip, inlined, in_kernel
FROM cpfleet.frames WHERE key IN wanted ORDER BY dso, dso_key, sym_start, function, key
