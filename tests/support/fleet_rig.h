// Two shards of ClickHouse for a test program, and databases to push to them.
#pragma once

#include "support/scratch.h"

// Before a command: sends it through a proxy that spoils a request. See fleet_proxy.py.
#define PROXY "python3 \"$PROJECT/tests/full/fleet_proxy.py\""

// The group's fixtures. CPFLEET_SERVER is then the first node, $NODE_1 the second, and $SERVERS
// their folder for scripts/local-clickhouse. They end with the program, whatever ends that.
int fleet_rig_start(void **state);
int fleet_rig_stop(void **state);

// Gives both nodes new, empty tables.
void fleet_rig_reset(struct scratch *scratch, const char *options);
// The answer of the first node, or of each in turn.
const char *fleet_rig_ask(struct scratch *scratch, const char *sql);
const char *fleet_rig_ask_each(struct scratch *scratch, const char *sql);
void fleet_rig_await_deletions(struct scratch *scratch);
// Those of `cpfleet list`, sorted, on one line.
const char *listed_hosts(struct scratch *scratch, const char *options);

// Exports the demo as a recording of its own for each `host`, which has four letters.
void export_demo(struct scratch *scratch, const char *host, const char *options,
                 const char *database);
// Makes the databases that MIXED names: with a JIT, a kernel, samples without a chain, waits, and
// several events and processes.
void export_mixed(struct scratch *scratch);
#define MIXED "sketch.db waits.db web1.db web2.db"

// `pulled` has the recordings, names, paths and roll-ups of a local merge of `databases`.
void assert_equals_merge(struct scratch *scratch, const char *pulled, const char *databases);
// The same for a pull of all that is stored.
void assert_pull_equals_merge(struct scratch *scratch, const char *databases);
