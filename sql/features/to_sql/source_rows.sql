-- The only reference to the user's table. The prefixed aliases cannot shadow a column that `where` uses.
SELECT $tid AS sqlmine_tid, $item AS sqlmine_item
FROM $source
WHERE $predicate
