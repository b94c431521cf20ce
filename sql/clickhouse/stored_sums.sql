-- How many of a recording's rows a pull would get.
SELECT uniqExact(stack, event, process) FROM cpfleet.sums WHERE day = {day} AND content = {content}
