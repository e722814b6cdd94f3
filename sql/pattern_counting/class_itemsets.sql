-- One itemset per pattern and class. Shorter patterns are padded with the class item, which changes no intersection.
SELECT p.pattern AS id, $padded_items
FROM $patterns AS p
CROSS JOIN $class_codes AS c
