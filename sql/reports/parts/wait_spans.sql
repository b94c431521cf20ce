(SELECT id, hostname, command_line, wall_clock_offset, start_time AS first_time, end_time AS last_time
 FROM recordings)
