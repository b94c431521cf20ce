-- Whether a recording is stored, and with this content. A fingerprint from a database of format 1
-- is the first half of a whole one.
SELECT count(), countIf(content = {content}) FROM cpfleet.recordings FINAL
WHERE (fingerprint = {half} OR (fingerprint >= {fingerprint} AND fingerprint < {past_fingerprint}))
  AND toUInt32(recorded_at) >= {kept_from}
