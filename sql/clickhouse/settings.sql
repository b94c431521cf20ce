-- The node's settings, with its own time.
SELECT serial, version, keep_days, kept_from, cluster, toUInt64(toUInt32(now()))
FROM cpfleet.settings ORDER BY serial DESC LIMIT 1
