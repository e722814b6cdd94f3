-- Decode item codes to the source's items.
SELECT a.item, b.item AS substitute, p.rank, p.count AS customers, p.basket_count AS count, p.expected_count, p.score
FROM $pairs AS p
JOIN $items AS a ON a.code = p.antecedent
JOIN $items AS b ON b.code = p.consequent
