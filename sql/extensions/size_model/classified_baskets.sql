-- Each size up to 10 is a class. Above 10, the class bounds grow by a factor of 1.15.
SELECT
  $basket,
  size,
  CAST(CASE WHEN size <= 10 THEN size ELSE 10 + ceil(ln(CAST(size AS DOUBLE) / 10) / ln(1.15)) END AS INT) AS class
FROM $baskets AS b
