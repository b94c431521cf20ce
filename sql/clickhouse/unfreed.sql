-- What is forgotten, and still has rows on this node.
SELECT content FROM cpfleet.recordings{local} WHERE content IN (SELECT content FROM cpfleet.forgotten)
UNION ALL
SELECT DISTINCT content FROM cpfleet.sums{local} WHERE content IN (SELECT content FROM cpfleet.forgotten)
