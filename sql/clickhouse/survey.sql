-- What `init` must know of a node: its version, and whether it has the cluster, replicas in that,
-- and our tables.
SELECT version(), countIf(found = 'cluster'), countIf(found = 'replica'),
       countIf(found = 'settings'), countIf(found = 'sums'), countIf(found = 'sums_local')
FROM (SELECT if(replica_num > 1, 'replica', 'cluster') AS found
      FROM system.clusters WHERE cluster = {cluster}
      UNION ALL SELECT name AS found FROM system.tables WHERE database = 'cpfleet'
      UNION ALL SELECT '' AS found)
