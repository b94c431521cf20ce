-- For a cluster: each table over all shards. The copies of a row must meet on one shard to be
-- dropped, so each is sharded by the start of its ORDER BY.
CREATE TABLE IF NOT EXISTS cpfleet.frames AS cpfleet.frames_local
ENGINE = Distributed({cluster}, cpfleet, frames_local, sipHash64(key));

CREATE TABLE IF NOT EXISTS cpfleet.stacks AS cpfleet.stacks_local
ENGINE = Distributed({cluster}, cpfleet, stacks_local, sipHash64(key));

CREATE TABLE IF NOT EXISTS cpfleet.sums AS cpfleet.sums_local
ENGINE = Distributed({cluster}, cpfleet, sums_local, sipHash64(content));

CREATE TABLE IF NOT EXISTS cpfleet.recordings AS cpfleet.recordings_local
ENGINE = Distributed({cluster}, cpfleet, recordings_local, sipHash64(fingerprint));

CREATE TABLE IF NOT EXISTS cpfleet.details AS cpfleet.details_local
ENGINE = Distributed({cluster}, cpfleet, details_local, sipHash64(key));

CREATE TABLE IF NOT EXISTS cpfleet.forgotten AS cpfleet.forgotten_local
ENGINE = Distributed({cluster}, cpfleet, forgotten_local, sipHash64(content));
