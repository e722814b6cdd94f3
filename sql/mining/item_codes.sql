-- Dictionary encoding: each row of `items` gets a consecutive integer code.
SELECT as_code(row_number() OVER (ORDER BY $order_by) - 1 + $first_code) AS code, i.*
FROM $items AS i
