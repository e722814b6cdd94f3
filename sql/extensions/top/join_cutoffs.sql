-- Each group with the minimum cutoff from the previous round.
SELECT g.*, coalesce(d.min_cutoff, 1) AS min_cutoff FROM $groups AS g LEFT JOIN $next_cutoffs AS d ON $same_group
