-- Those of a recording's stacks that are stored, and will be for as long as it is.
SELECT key FROM cpfleet.stacks WHERE key IN wanted AND day >= {day}
