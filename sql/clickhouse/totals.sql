-- For each recording and event: all its rows, which must be those that its push announced; the
-- cost of the selected processes; and of that, a function's self and total cost.
SELECT content, event, count(), sumIf(samples, {process}), sumIf(period, {process}),
       sumIf(samples, {process} AND {self}), sumIf(period, {process} AND {self}),
       sumIf(samples, {process} AND {total}), sumIf(period, {process} AND {total})
FROM {sums} WHERE {days} AND content IN wanted AND event IN ({events})
GROUP BY content, event
