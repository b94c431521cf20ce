-- The settings with which a user's profile could cut a result, give an old one, or confirm an insert
-- that is not written; as parameters of a URL. A server refuses one that it does not know.
SELECT arrayStringConcat(groupArray(concat('&', name, '=', pinned)))
FROM (SELECT name,
             multiIf(match(name, '_overflow_mode(_leaf)?$'), 'throw',
                     name IN ('wait_for_async_insert', 'insert_distributed_sync',
                              'distributed_foreground_insert'), '1',
                     name IN ('skip_unavailable_shards', 'optimize_skip_unused_shards',
                              'force_optimize_skip_unused_shards', 'distributed_group_by_no_merge',
                              'limit', 'offset', 'use_query_cache', 'extremes',
                              'empty_result_for_aggregation_by_empty_set',
                              'do_not_merge_across_partitions_select_final'), '0',
                     '') AS pinned
      FROM system.settings)
WHERE pinned != ''
