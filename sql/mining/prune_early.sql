-- Most rows of a large join fail the test of the subset without their first item. Filter those out before
-- prune.sql materializes the join.
SELECT j.*
FROM $joined AS j
SEMI JOIN (SELECT key AS frequent_key FROM $frequent AS f) AS f ON f.frequent_key = $subset_key
