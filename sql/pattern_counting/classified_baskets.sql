-- The baskets that have a class, with that class.
SELECT l.items, b.class
FROM $baskets AS l
JOIN $classes AS b ON $same_basket
