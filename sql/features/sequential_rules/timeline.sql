-- A sweep line, which avoids a self-join of visits. Each visit with a complete window becomes a basket, numbered by
-- customer and time. Windows end in the same order, so two running counts give the range of open windows at a visit.
SELECT $customer, visit_time, event_number,
  CASE WHEN opens = 1 THEN opened END AS basket,
  opened,
  closed + 1 AS first_followed,
  opened - opens AS last_followed
FROM (
  SELECT *, row_number() OVER timeline AS event_number,
    CAST(sum(opens) OVER running_total AS BIGINT) AS opened,
    CAST(sum(closes) OVER running_total AS BIGINT) AS closed
  FROM (
    SELECT $customer, visit_time, visit_time AS event_time, CASE WHEN window_end IS NULL THEN 0 ELSE 1 END AS opens, 0 AS closes
    FROM $visits AS v
    UNION ALL
    SELECT $customer, visit_time, window_end, 0, 1 FROM $visits AS v WHERE window_end IS NOT NULL
  ) AS events
  WINDOW
    timeline AS (ORDER BY $customer, event_time ASC, closes ASC),
    running_total AS (ORDER BY $customer, event_time ASC, closes ASC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)
) AS counted
WHERE closes = 0
