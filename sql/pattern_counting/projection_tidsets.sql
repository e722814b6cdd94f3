-- The tidset of each item over the distinct projections. Each projection is a word with one bit.
SELECT root, word, 1 AS bits, unnest(members) AS code
FROM (SELECT min(root) AS root, any_member(members) AS members, word FROM $projections AS s GROUP BY word) AS projections
