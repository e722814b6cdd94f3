-- The part of a level that is complete: the itemsets at or above their group's cutoff.
SELECT f.* FROM $level AS f JOIN $groups AS g ON g.grp = f.grp WHERE f.count >= g.cutoff
