-- Each setting's lead in points over the setting `baseline`, summed over the carts, and the sum of its squares.
SELECT setting, sum(difference) AS lead_sum, sum(difference * difference) AS squares
FROM (
  SELECT setting, points - max(CASE WHEN setting = $baseline THEN points END) OVER (PARTITION BY cart) AS difference
  FROM $points AS p
) AS paired
GROUP BY setting
