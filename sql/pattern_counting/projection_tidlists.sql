-- For the prefixes of a level that are full patterns: the projections that contain them.
SELECT l.prefix, l.word
FROM $level AS l
SEMI JOIN $patterns AS p ON p.prefix = l.prefix
