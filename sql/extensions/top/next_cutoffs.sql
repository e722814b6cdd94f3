-- Each group's minimum cutoff for the next round. The result count grows about quadratically as the cutoff
-- decreases, so the step is the square root of the shortfall. A finished group keeps its cutoff.
SELECT $per, is_done, result_count, cutoff, CASE
  WHEN is_done THEN cutoff
  ELSE CAST(floor(cutoff / least(sqrt(CAST(2 * $top AS DOUBLE) / greatest(result_count, 1)), $max_step)) AS BIGINT)
END AS min_cutoff
FROM (
  SELECT g.*, coalesce(a.result_count, 0) AS result_count,
    g.cutoff <= g.requested_count OR coalesce(a.result_count, 0) >= $top AS is_done
  FROM $groups AS g
  LEFT JOIN (SELECT $per, count(*) AS result_count FROM $results AS a GROUP BY $per) AS a ON $same_group
) AS g
