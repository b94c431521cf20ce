-- The tables of a fleet. `cpfleet init` runs these on one node. In a cluster {local} is "_local",
-- and cluster.sql puts a table of the plain name over all shards.
--
-- A row is identified by its table's ORDER BY, and writing it again changes nothing: ClickHouse
-- drops the copies in its own time, and FINAL does so at once. A key is a 128-bit hash of content.
CREATE DATABASE IF NOT EXISTS cpfleet;

-- What `init` was told on this node. The latest row counts.
CREATE TABLE IF NOT EXISTS cpfleet.settings (
    serial    UInt64,
    version   UInt64, -- of this schema; it rises only if an earlier cpfleet could not use the tables
    keep_days UInt64, -- 0 for ever
    kept_from UInt64, -- seconds since 1970; what expired once stays so if keep_days grows
    cluster   String
) ENGINE = MergeTree ORDER BY serial;

-- A place in a function. Two are one if a merge would make them one.
CREATE TABLE IF NOT EXISTS cpfleet.frames{local} (
    key           FixedString(16),
    day           Date,            -- no earlier than that of any stack that has it
    dso_key       FixedString(16), -- zeros if there is no DSO
    dso           String,
    dso_path      String,
    build_id      String,
    symbol_source String,
    dso_kind      String,
    stable_dso    String,
    code          String,
    verified      UInt8,
    function_key  FixedString(16), -- zeros if nothing was mapped
    function      String,
    kind          String,
    linkage_name  String,
    sym_start     UInt64,
    sym_end       UInt64,
    binding       UInt64,
    entry_offset  UInt64,
    file          String,
    line          UInt64,
    ip            UInt64,          -- only if nothing was mapped
    inlined       UInt8,
    in_kernel     UInt8
) ENGINE = ReplacingMergeTree(day) ORDER BY key SETTINGS index_granularity = 1024;

-- A push writes a stack only if no row of it lasts until the recording's day, and then dates it a
-- week ahead. So a stack outlives all recordings that share it, and is rewritten once a week.
CREATE TABLE IF NOT EXISTS cpfleet.stacks{local} (
    key       FixedString(16),
    day       Date,
    has_chain UInt8,                 -- 0 for samples without a call chain, which have one frame
    frames    Array(FixedString(16)) -- outermost first
) ENGINE = ReplacingMergeTree(day) ORDER BY key SETTINGS index_granularity = 1024;

-- Rows count only if a row of `recordings` has their `content`. The others are of a push that
-- has not ended, or that lost to another export of the same recording. No two events of a recording
-- have one name.
CREATE TABLE IF NOT EXISTS cpfleet.sums{local} (
    content FixedString(16), -- of the fingerprint, the day and all these rows
    day     Date,
    stack   FixedString(16),
    event   String,          -- off-cpu for the time that threads waited
    unit    String,
    process String,
    samples UInt64,
    period  UInt64
) ENGINE = ReplacingMergeTree PARTITION BY day ORDER BY (content, stack, event, process);

-- A push writes this row last, as its mark of success. Columns that the SQLite table of this name
-- has too mean the same, but unknown text is empty.
CREATE TABLE IF NOT EXISTS cpfleet.recordings{local} (
    content           FixedString(16),
    fingerprint       String,
    day               Date, -- in UTC
    recorded_at       DateTime,
    hostname          String,
    os_release        String,
    arch              String,
    perf_version      String,
    command_line      String,
    export_options    String,
    name              String,
    first_time        Nullable(Int64),
    last_time         Nullable(Int64),
    wall_clock_offset Nullable(Int64),
    lost_samples      Nullable(Int64),
    complete          Nullable(Int64),
    has_lines         Nullable(Int64),
    has_inlines       Nullable(Int64),
    has_calls         Nullable(Int64),
    demangled         Nullable(Int64),
    max_stack         Nullable(Int64),
    -- The arrays of a prefix run side by side.
    label_keys        Array(String),
    label_values      Array(String),
    fault_kinds       Array(String), -- the rows of the SQLite table `diagnostics`
    fault_subjects    Array(String),
    fault_counts      Array(UInt64),
    fault_messages    Array(String),
    event_names       Array(String),
    event_units       Array(String),
    event_frequencies Array(UInt64),
    event_intervals   Array(UInt64),
    event_rows        Array(UInt64), -- these three are what `sums` must have
    event_samples     Array(UInt64),
    event_periods     Array(UInt64),
    processes         Array(String)
) ENGINE = ReplacingMergeTree PARTITION BY day ORDER BY fingerprint
SETTINGS index_granularity = 1024;

-- What came after the first release, whose pushes give each table above all of its columns. Of a
-- recording: as_recorded, start_time, end_time, input_format, and `thinned EVENT` for each event.
CREATE TABLE IF NOT EXISTS cpfleet.details{local} (
    key   FixedString(16), -- a recording's content
    day   Date,            -- that of its row
    name  String,
    value String
) ENGINE = ReplacingMergeTree(day) ORDER BY (key, name) SETTINGS index_granularity = 1024;

-- No node can delete another's rows, so `forget` writes here, and `expire` frees them. A content is
-- never used again: a later push of its recording hashes it once more. `init` makes this table last.
CREATE TABLE IF NOT EXISTS cpfleet.forgotten{local} (
    content FixedString(16),
    day     Date -- of the recording
) ENGINE = ReplacingMergeTree ORDER BY content;
