-- The node's settings, with its own time, whether it has the tables that the first release lacked,
-- and whether its cluster has replicas.
SELECT serial, version, keep_days, kept_from, cluster, toUInt64(toUInt32(now())),
       toUInt64('forgotten' IN (SELECT name FROM system.tables WHERE database = 'cpfleet')),
       toUInt64(cluster IN (SELECT cluster FROM system.clusters WHERE replica_num > 1))
FROM cpfleet.settings ORDER BY serial DESC LIMIT 1
