-- The tables of perf's own exporter, with its names, columns and meanings, so that queries and
-- viewers written for it keep working. They never gain a column.
-- Integers are signed, so kernel addresses are negative. Id 0 stands for "unknown".

CREATE TABLE selected_events (
    id   integer NOT NULL PRIMARY KEY,
    name varchar(80) -- with its modifiers, as in cycles:u
);

CREATE TABLE machines (
    id       integer NOT NULL PRIMARY KEY,
    pid      integer,      -- -1 the host, 0 the default guest, else the VM's pid on the host
    root_dir varchar(4096) -- a guest's folder under --guestmount
);

-- A tid that is used again gets another row.
CREATE TABLE threads (
    id         integer NOT NULL PRIMARY KEY,
    machine_id bigint,
    process_id bigint, -- threads.id of the process's main thread
    pid        integer,
    tid        integer,
    FOREIGN KEY (machine_id) REFERENCES machines (id),
    FOREIGN KEY (process_id) REFERENCES threads (id)
);

-- A name that a thread had from c_time on.
CREATE TABLE comms (
    id          integer NOT NULL PRIMARY KEY,
    comm        varchar(16),
    c_thread_id bigint,
    c_time      bigint,  -- 0 if it had the name before the recording began
    exec_flag   boolean, -- exec gave the name
    has_calls   boolean, -- 1 if rows of calls refer to it, else NULL
    FOREIGN KEY (c_thread_id) REFERENCES threads (id)
);

-- Which threads ran under a process's name.
CREATE TABLE comm_threads (
    id        integer NOT NULL PRIMARY KEY,
    comm_id   bigint,
    thread_id bigint,
    FOREIGN KEY (comm_id) REFERENCES comms (id),
    FOREIGN KEY (thread_id) REFERENCES threads (id)
);

-- Programs, libraries, JITs, the kernel, its modules and BPF programs.
CREATE TABLE dsos (
    id         integer NOT NULL PRIMARY KEY,
    machine_id bigint,
    short_name varchar(256),
    long_name  varchar(4096),
    build_id   varchar(64), -- lowercase hex, or empty
    FOREIGN KEY (machine_id) REFERENCES machines (id)
);

-- A place in a DSO that has no name is a symbol too, called 'unknown'.
CREATE TABLE symbols (
    id        integer NOT NULL PRIMARY KEY,
    dso_id    bigint,
    sym_start bigint,  -- a file offset in ELF files, an address in kallsyms and JITs
    sym_end   bigint,  -- exclusive
    binding   integer, -- 0 local, 1 global, 2 weak
    name      varchar(2048),
    FOREIGN KEY (dso_id) REFERENCES dsos (id)
);

CREATE TABLE branch_types (
    id   integer NOT NULL PRIMARY KEY, -- a combination of perf's branch flags
    name varchar(80)
);

-- In time order.
CREATE TABLE samples (
    id            integer NOT NULL PRIMARY KEY,
    evsel_id      bigint,  -- selected_events.id
    machine_id    bigint,
    thread_id     bigint,
    comm_id       bigint,  -- the process's name, not the thread's
    dso_id        bigint,
    symbol_id     bigint,
    sym_offset    bigint,
    ip            bigint,
    time          bigint,  -- nanoseconds; -1 if not recorded
    cpu           integer, -- -1 if not recorded
    to_dso_id     bigint,  -- these three resolve to_ip, for page faults and branches
    to_symbol_id  bigint,
    to_sym_offset bigint,
    to_ip         bigint,  -- the sampled data address, or a branch's target
    period        bigint,  -- how many events the sample stands for
    weight        bigint,
    transaction_  bigint,
    data_src      bigint,
    branch_type   integer, -- this, in_tx and the last three need a decoded hardware trace: 0
    in_tx         boolean,
    call_path_id  bigint,  -- the leaf of its stack; 0 if it has no chain
    insn_count    bigint,
    cyc_count     bigint,
    flags         integer,
    FOREIGN KEY (evsel_id) REFERENCES selected_events (id),
    FOREIGN KEY (machine_id) REFERENCES machines (id),
    FOREIGN KEY (thread_id) REFERENCES threads (id),
    FOREIGN KEY (comm_id) REFERENCES comms (id),
    FOREIGN KEY (dso_id) REFERENCES dsos (id),
    FOREIGN KEY (symbol_id) REFERENCES symbols (id),
    FOREIGN KEY (to_dso_id) REFERENCES dsos (id),
    FOREIGN KEY (to_symbol_id) REFERENCES symbols (id),
    FOREIGN KEY (branch_type) REFERENCES branch_types (id),
    FOREIGN KEY (call_path_id) REFERENCES call_paths (id)
);

-- One tree of all stacks. Row 1 is the root, and a parent's id is less than its children's.
CREATE TABLE call_paths (
    id        integer NOT NULL PRIMARY KEY,
    parent_id bigint,
    symbol_id bigint,
    ip        bigint, -- only for an address at which nothing was mapped
    FOREIGN KEY (parent_id) REFERENCES call_paths (id),
    FOREIGN KEY (symbol_id) REFERENCES symbols (id)
);

-- Filled by --calls, with calls estimated from consecutive samples.
CREATE TABLE calls (
    id                  integer NOT NULL PRIMARY KEY,
    thread_id           bigint,
    comm_id             bigint,
    call_path_id        bigint,
    call_time           bigint,
    return_time         bigint,
    branch_count        bigint,
    call_id             bigint,  -- the first sample in the call
    return_id           bigint,  -- the last
    parent_call_path_id bigint,
    flags               integer, -- 1 no call seen, 2 no return seen
    parent_id           bigint,  -- the caller's row; 0 at the top
    insn_count          bigint,
    cyc_count           bigint,
    FOREIGN KEY (thread_id) REFERENCES threads (id),
    FOREIGN KEY (comm_id) REFERENCES comms (id),
    FOREIGN KEY (call_path_id) REFERENCES call_paths (id),
    FOREIGN KEY (call_id) REFERENCES samples (id),
    FOREIGN KEY (return_id) REFERENCES samples (id),
    FOREIGN KEY (parent_call_path_id) REFERENCES call_paths (id),
    FOREIGN KEY (parent_id) REFERENCES calls (id)
);

-- Dropped, with its view, when the recording has no switches.
CREATE TABLE context_switches (
    id            integer NOT NULL PRIMARY KEY,
    machine_id    bigint,
    time          bigint,
    cpu           integer,
    thread_out_id bigint,
    comm_out_id   bigint,
    thread_in_id  bigint,
    comm_in_id    bigint,
    flags         integer, -- 0 in, 1 out, 3 out by preemption
    FOREIGN KEY (machine_id) REFERENCES machines (id),
    FOREIGN KEY (thread_out_id) REFERENCES threads (id),
    FOREIGN KEY (comm_out_id) REFERENCES comms (id),
    FOREIGN KEY (thread_in_id) REFERENCES threads (id),
    FOREIGN KEY (comm_in_id) REFERENCES comms (id)
);
