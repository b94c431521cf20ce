-- Whether a recording is stored, and with this content; and how many samples it has there. A
-- fingerprint from a database of format 1 is the first half of a whole one.
SELECT count(), countIf(content = {content}),
       max(arraySum(arrayFilter((s, e) -> e != 'off-cpu', event_samples, event_names)))
FROM {recordings}
WHERE (fingerprint = {half} OR (fingerprint >= {fingerprint} AND fingerprint < {past_fingerprint}))
  AND toUInt32(recorded_at) >= {kept_from}
