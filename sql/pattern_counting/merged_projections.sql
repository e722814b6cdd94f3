-- Merge equal projections within a class. `word` is the hash of the projection's members.
SELECT min(root) AS root, any_member(members) AS members, text_key(members) AS word, class, $aggregate AS partial_value
FROM $projections AS p
GROUP BY text_key(members), class
