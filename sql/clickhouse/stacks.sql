-- The client skips a row's copies, which is cheaper than FINAL.
SELECT key, has_chain, frames FROM cpfleet.stacks WHERE key IN wanted
