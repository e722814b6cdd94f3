-- For each prefix and class, aggregate the partial values of the projections that contain the prefix.
SELECT h.prefix, s.class, $aggregate AS partial_value
FROM (SELECT word, class, partial_value FROM $projections AS s) AS s
JOIN $tidlists AS h ON h.word = s.word
GROUP BY h.prefix, s.class
