-- cpexport's own tables. They have no row 0. Where `id` is another table's, a row describes the row
-- of that table with the same id.

CREATE TABLE recordings (
    id                INTEGER PRIMARY KEY,
    hostname          TEXT,    -- NULL, like the next four, if the recording does not say
    os_release        TEXT,
    arch              TEXT,
    perf_version      TEXT,
    command_line      TEXT,
    export_options    TEXT,    -- those that shape the rows
    first_time        INTEGER, -- of the samples; NULL if none has a time
    last_time         INTEGER,
    wall_clock_offset INTEGER, -- time + this = nanoseconds since 1970; needs perf record -k
    lost_samples      INTEGER,
    complete          INTEGER, -- 0 if the recording was cut short
    has_lines         INTEGER, -- 1 if exported with --lines
    has_inlines       INTEGER, -- 1 if inlined functions are frames
    has_calls         INTEGER, -- 1 if exported with --calls
    demangled         INTEGER, -- 0 if exported with --no-demangle
    max_stack         INTEGER, -- NULL if every frame is kept
    name              TEXT,    -- the recording's path, as it was given
    recorded_at       INTEGER, -- seconds since 1970: of the first sample, else of the file, or NULL
    fingerprint       TEXT,    -- of its content: equal if it is the same recording
    has_instructions  INTEGER, -- 1 if exported with --annotate
    as_recorded       INTEGER, -- 1 if no chain of frame pointers was mended; NULL if unknown
    start_time        INTEGER, -- of the recording: its samples, waits and spans lie within
    end_time          INTEGER,
    input_format      TEXT     -- perf.data, or what else it was read from; NULL if unknown
);

CREATE TABLE recording_labels (
    id           INTEGER PRIMARY KEY,
    recording_id INTEGER,
    key          TEXT, -- once for each recording
    value        TEXT,
    FOREIGN KEY (recording_id) REFERENCES recordings (id)
);

-- Each recording's part in each of its events. The columns are those of event_info.
CREATE TABLE recording_events (
    id            INTEGER PRIMARY KEY,
    recording_id  INTEGER,
    evsel_id      INTEGER,
    sample_freq   INTEGER,
    sample_period INTEGER,
    samples       INTEGER,
    period        INTEGER,
    position      INTEGER,
    thinned       INTEGER, -- 1 for a tracepoint or context-switches of which -F or -c kept only some
    FOREIGN KEY (recording_id) REFERENCES recordings (id),
    FOREIGN KEY (evsel_id) REFERENCES selected_events (id)
);

CREATE TABLE machine_info (
    id           INTEGER PRIMARY KEY, -- of machines
    recording_id INTEGER,
    FOREIGN KEY (id) REFERENCES machines (id),
    FOREIGN KEY (recording_id) REFERENCES recordings (id)
);

CREATE TABLE event_info (
    id            INTEGER PRIMARY KEY, -- of selected_events
    recording_id  INTEGER,             -- NULL if several recordings have the event
    unit          TEXT,                -- of the periods
    sample_freq   INTEGER,             -- one of these two is NULL; both, if the recordings differ
    sample_period INTEGER,
    samples       INTEGER,
    period        INTEGER,             -- the sum of the samples' periods
    position      INTEGER,             -- among the recording's events, from 0; ids go by first use
    precise       INTEGER,             -- 1 if the CPU notes the very instruction, as with :p
    bare_name     TEXT,                -- without PMU, terms or modifiers: the views' `event`
    FOREIGN KEY (id) REFERENCES selected_events (id),
    FOREIGN KEY (recording_id) REFERENCES recordings (id)
);

-- All that was lost, skipped, cut or left unnamed.
CREATE TABLE diagnostics (
    id           INTEGER PRIMARY KEY,
    kind         TEXT,
    subject      TEXT,
    count        INTEGER,
    message      TEXT, -- the cause, then the remedy
    recording_id INTEGER,
    FOREIGN KEY (recording_id) REFERENCES recordings (id)
);

CREATE TABLE dso_info (
    id            INTEGER PRIMARY KEY, -- of dsos
    symbol_source TEXT,                -- where its names came from; NULL if from nowhere
    verified      INTEGER,             -- 1 if a recorded build id confirmed that source
    kind          TEXT,                -- file, jit, memory, kernel, module or kernel_symbol
    stable_name   TEXT,                -- the short name, without a pid: equal across recordings
    code          TEXT,                -- whose code it is: user, kernel or jit
    text_offset   INTEGER,             -- where its ELF file's executable segments start, or NULL
    text_address  INTEGER,             -- the same place as a link-time address
    text_size     INTEGER,
    FOREIGN KEY (id) REFERENCES dsos (id)
);

CREATE TABLE symbol_kinds (
    id           INTEGER PRIMARY KEY, -- of symbols
    kind         TEXT,                -- function, inlined, unnamed, truncated or skipped
    entry_offset INTEGER,             -- from sym_start to ppc64's local entry; else 0
    start_line   INTEGER,             -- of its definition, with --lines or --inline; or NULL
    FOREIGN KEY (id) REFERENCES symbols (id)
);

-- Only for names that were demangled.
CREATE TABLE symbol_info (
    id           INTEGER PRIMARY KEY, -- of symbols
    linkage_name TEXT,
    FOREIGN KEY (id) REFERENCES symbols (id)
);

CREATE TABLE call_path_info (
    id           INTEGER PRIMARY KEY, -- of call_paths
    depth        INTEGER,             -- 0 at the root
    in_kernel    INTEGER,
    recursive    INTEGER,             -- 1 if an ancestor has the same symbol
    hash         INTEGER,             -- of the names from the root; equal across databases
    preorder     INTEGER,             -- the subtree is the nodes from preorder to preorder_end
    preorder_end INTEGER,
    FOREIGN KEY (id) REFERENCES call_paths (id)
);

-- Filled by --inline and --lines, for the nodes that debug information covers.
CREATE TABLE call_path_lines (
    id      INTEGER PRIMARY KEY, -- of call_paths
    file    TEXT,
    line    INTEGER,             -- with --lines the call's or the sample's; else the definition's
    inlined INTEGER,
    FOREIGN KEY (id) REFERENCES call_paths (id)
);

-- A row for each event and each node that the event's samples pass through, the root included.
CREATE TABLE call_path_totals (
    id            INTEGER PRIMARY KEY,
    evsel_id      INTEGER,
    call_path_id  INTEGER,
    self_samples  INTEGER, -- samples whose leaf it is
    self_period   INTEGER,
    total_samples INTEGER, -- samples in its subtree
    total_period  INTEGER,
    FOREIGN KEY (evsel_id) REFERENCES selected_events (id),
    FOREIGN KEY (call_path_id) REFERENCES call_paths (id)
);

-- The `functions` view without the names. A recursive function counts once a sample.
CREATE TABLE function_totals (
    id                INTEGER PRIMARY KEY,
    evsel_id          INTEGER,
    symbol_id         INTEGER,
    self_samples      INTEGER,
    self_period       INTEGER,
    total_samples     INTEGER,
    total_period      INTEGER,
    chainless_samples INTEGER, -- the part of self and total from samples that have no call path
    chainless_period  INTEGER,
    FOREIGN KEY (evsel_id) REFERENCES selected_events (id),
    FOREIGN KEY (symbol_id) REFERENCES symbols (id)
);

-- The `call_edges` view without the names. An edge counts once a sample.
CREATE TABLE edge_totals (
    id               INTEGER PRIMARY KEY,
    evsel_id         INTEGER,
    caller_symbol_id INTEGER,
    callee_symbol_id INTEGER,
    samples          INTEGER,
    period           INTEGER,
    FOREIGN KEY (evsel_id) REFERENCES selected_events (id),
    FOREIGN KEY (caller_symbol_id) REFERENCES symbols (id),
    FOREIGN KEY (callee_symbol_id) REFERENCES symbols (id)
);

-- A tracepoint's fields, and sample fields that have no column in samples.
CREATE TABLE sample_fields (
    id        INTEGER PRIMARY KEY,
    sample_id INTEGER,
    name      TEXT,
    value,             -- an integer, text, a JSON array of numbers, or a blob
    FOREIGN KEY (sample_id) REFERENCES samples (id)
);

-- Branch stacks.
CREATE TABLE branch_entries (
    id              INTEGER PRIMARY KEY,
    sample_id       INTEGER,
    position        INTEGER, -- 0 is the newest branch
    from_ip         INTEGER,
    to_ip           INTEGER,
    from_symbol_id  INTEGER,
    to_symbol_id    INTEGER,
    flags           INTEGER, -- the whole flag word of perf_branch_entry
    mispredicted    INTEGER,
    cycles          INTEGER,
    from_sym_offset INTEGER, -- with from_symbol_id, joins to instructions
    to_sym_offset   INTEGER,
    FOREIGN KEY (sample_id) REFERENCES samples (id),
    FOREIGN KEY (from_symbol_id) REFERENCES symbols (id),
    FOREIGN KEY (to_symbol_id) REFERENCES symbols (id)
);

-- Each time that a thread was off the CPU, in the order in which the waits ended.
CREATE TABLE waits (
    id              INTEGER PRIMARY KEY,
    thread_id       INTEGER,
    start_time      INTEGER,
    ready_time      INTEGER, -- when it was woken; NULL if that is not recorded, or it was preempted
    end_time        INTEGER, -- when it ran again
    state           TEXT,    -- preempted, sleeping, uninterruptible, stopped, traced, parked, idle;
                             -- or blocked, if all that is known is that it was no preemption
    open            INTEGER, -- 1 if it still waited at the recording's end, which is its end_time
    call_path_id    INTEGER, -- where it left the CPU; 0 if no stack was recorded
    sample_id       INTEGER, -- the sample taken there, or NULL
    waker_sample_id INTEGER, -- of the thread that woke it; NULL if unknown, or an interrupt did
    comm_id         INTEGER, -- the process's name, as in samples
    cpu             INTEGER, -- the one that it left; -1 if not recorded
    by_interrupt    INTEGER, -- 1 if sched_waking shows that an interrupt woke it
    FOREIGN KEY (thread_id) REFERENCES threads (id),
    FOREIGN KEY (call_path_id) REFERENCES call_paths (id),
    FOREIGN KEY (sample_id) REFERENCES samples (id),
    FOREIGN KEY (waker_sample_id) REFERENCES samples (id),
    FOREIGN KEY (comm_id) REFERENCES comms (id)
);

-- The time between two events of one thread, as from a call to its return.
CREATE TABLE spans (
    id              INTEGER PRIMARY KEY,
    thread_id       INTEGER,
    kind            TEXT,    -- syscall, function, lock or custom
    name            TEXT,
    start_time      INTEGER,
    end_time        INTEGER,
    open            INTEGER, -- 1 if its end was not recorded
    call_path_id    INTEGER, -- where it began; 0 if no stack was recorded
    start_sample_id INTEGER,
    end_sample_id   INTEGER, -- NULL if it is open
    result          INTEGER, -- what the call returned; NULL if that is not recorded
    FOREIGN KEY (thread_id) REFERENCES threads (id),
    FOREIGN KEY (call_path_id) REFERENCES call_paths (id),
    FOREIGN KEY (start_sample_id) REFERENCES samples (id),
    FOREIGN KEY (end_sample_id) REFERENCES samples (id)
);

-- Every process that the recording mentions, sampled or not. A pid that is used again gets another row.
CREATE TABLE processes (
    id           INTEGER PRIMARY KEY,
    recording_id INTEGER,
    pid          INTEGER,
    parent_id    INTEGER, -- the process that forked it; NULL, like the others, if that is not recorded
    name         TEXT,    -- the last that samples.comm_id would give it
    start_time   INTEGER, -- NULL if it began before the recording
    end_time     INTEGER, -- when its last thread exited; NULL if it outlived the recording
    thread_id    INTEGER, -- its main thread, so its threads' process_id; NULL if they have no rows
    FOREIGN KEY (recording_id) REFERENCES recordings (id),
    FOREIGN KEY (parent_id) REFERENCES processes (id),
    FOREIGN KEY (thread_id) REFERENCES threads (id)
);

-- With --annotate: all the code of each function in which a sample fell. A sample joins to its
-- instruction by symbol_id and sym_offset.
CREATE TABLE instructions (
    id               INTEGER PRIMARY KEY,
    symbol_id        INTEGER,
    sym_offset       INTEGER,
    size             INTEGER,
    instruction      TEXT,    -- ".byte ..." for data, and for what cannot be decoded
    file             TEXT,    -- NULL, like line, where no debug information covers it
    line             INTEGER,
    address          INTEGER, -- as linked; in a module, the file offset; else where it ran
    flow             TEXT,    -- branch (conditional), jump, indirect (a jump), call, return, or NULL
    target_offset    INTEGER, -- the sym_offset that it leads to, if that is in the same function
    inlined_function TEXT,    -- the innermost that it belongs to, or NULL
    call_file        TEXT,    -- for inlined code, the place in the function itself that led to it
    call_line        INTEGER,
    FOREIGN KEY (symbol_id) REFERENCES symbols (id)
);

-- With --lines or --annotate: what tells whether a source file has changed since the build.
CREATE TABLE source_files (
    id       INTEGER PRIMARY KEY,
    dso_id   INTEGER,
    path     TEXT,
    md5      TEXT,    -- NULL, like the next two, unless the debug information has it
    size     INTEGER,
    modified INTEGER, -- seconds since 1970
    built_by INTEGER, -- the same; the time of the binary or the recording, whichever is earlier
    FOREIGN KEY (dso_id) REFERENCES dsos (id)
);
