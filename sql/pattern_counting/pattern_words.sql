-- The words of the prefixes of a level that are full patterns.
SELECT p.pattern, l.word
FROM $level AS l
JOIN $patterns AS p ON p.prefix = l.prefix
