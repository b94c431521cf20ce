SELECT groupUniqArrayArray(event_names) FROM cpfleet.recordings WHERE {days}
