-- Each customer's distinct items. If the customer's purchases were assigned at random to baskets of the same sizes s,
-- items with n_a and n_b purchases would share about n_a * n_b * sum(s * (s - 1)) / sum(s)^2 baskets.
-- That is the product of their weights.
SELECT h.customer, h.item, h.purchase_count * c.scale AS weight
FROM (SELECT customer, item, count(*) AS purchase_count FROM $purchases AS p GROUP BY customer, item) AS h
JOIN (
  SELECT customer, sqrt(sum(s * (s - 1))) / sum(s) AS scale
  FROM (SELECT customer, CAST(count(*) AS DOUBLE) AS s FROM $purchases AS p GROUP BY customer, basket) AS sizes
  GROUP BY customer
) AS c ON c.customer = h.customer
