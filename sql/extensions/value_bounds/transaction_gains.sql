-- Sum the gains of an item that repeats within a transaction.
SELECT $per, item, sum(gain) AS gain FROM $gains AS g GROUP BY $per, item, $tids
