-- The heart of a pull: each shard sums its recordings, and one node sums the shards.
SELECT stack, event, unit, sum(samples), sum(period) FROM {sums}
WHERE {days} AND content IN wanted AND event IN ({events}) AND {process}
GROUP BY stack, event, unit
