-- Each content once for each shard that has sums of it.
SELECT content FROM cpfleet.sums WHERE {days} AND content IN wanted GROUP BY content
SETTINGS distributed_group_by_no_merge = 1
