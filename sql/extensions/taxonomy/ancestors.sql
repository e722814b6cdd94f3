-- The distinct (label, ancestor) pairs of the taxonomy.
SELECT DISTINCT label, ancestor FROM $edges AS e WHERE label IS NOT NULL AND ancestor IS NOT NULL
