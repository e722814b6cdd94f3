-- The rows of projection_partials.sql, computed from bitmaps. The upper 32 bits of `word` are the class.
SELECT prefix, word >> 32 AS class, $aggregate AS partial_value
FROM $level AS l
GROUP BY prefix, word >> 32
