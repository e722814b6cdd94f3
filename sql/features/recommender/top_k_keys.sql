-- The `top` sort keys of each cart.
SELECT *
FROM (SELECT cart, sort_key, row_number() OVER (PARTITION BY cart ORDER BY sort_key DESC) AS rank
  FROM $scores AS s) AS ranked
WHERE rank <= $top
