-- The rows that every database has.

-- Id 0 stands for "unknown", so that a join on an id always finds a row.
INSERT INTO selected_events VALUES (0, 'unknown');
INSERT INTO machines VALUES (0, 0, 'unknown');
INSERT INTO threads VALUES (0, 0, 0, -1, -1);
INSERT INTO comms VALUES (0, 'unknown', 0, 0, 0, 1);
INSERT INTO dsos VALUES (0, 0, 'unknown', 'unknown', '');
INSERT INTO symbols VALUES (0, 0, 0, 0, 0, 'unknown');
-- It has no time, which would else be the least, and stretch every span back to the boot.
INSERT INTO samples
VALUES (0, 0, 0, 0, 0, 0, 0, 0, 0, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
INSERT INTO call_paths VALUES (0, 0, 0, 0);
INSERT INTO calls VALUES (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

-- A branch type's id is a set of flags: 1 branch, 2 call, 4 return, 8 conditional, 16 system call,
-- 32 asynchronous, 64 interrupt, 128 abort, 2048 VM entry, 4096 VM exit.
INSERT INTO branch_types VALUES
    (0, 'no branch'),
    (1, 'unconditional jump'),
    (3, 'call'),
    (5, 'return'),
    (9, 'conditional jump'),
    (19, 'system call'),
    (21, 'return from system call'),
    (33, 'asynchronous branch'),
    (67, 'software interrupt'),
    (69, 'return from interrupt'),
    (99, 'hardware interrupt'),
    (129, 'transaction abort'),
    (2051, 'vm entry'),
    (4099, 'vm exit');

-- Each may also begin a trace (256) or end one (512). A plain jump is then left unsaid.
INSERT INTO branch_types
SELECT id | 256, 'trace begin' || iif(id = 1, '', ' / ' || name) FROM branch_types
UNION ALL
SELECT id | 512, iif(id = 1, '', name || ' / ') || 'trace end' FROM branch_types;
