-- Each visit with the number of visits in its window, which is 0 if the visit does not count. A sweep line numbers
-- the visits by customer and time, and a window's size is the difference between the numbers at its two ends.
SELECT $customer, visit_time, min(visit) AS visit, max(visit) - min(visit) AS window_size,
  min(min(visit)) OVER (PARTITION BY $customer) AS customer,
  count(*) OVER (PARTITION BY $customer) AS visit_count
FROM (
  SELECT *, CAST(sum(is_visit) OVER (
    ORDER BY $customer, event_time ASC, is_visit DESC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  ) AS BIGINT) AS visit
  FROM (
    SELECT $customer, visit_time, visit_time AS event_time, 1 AS is_visit FROM $visits AS v
    UNION ALL
    SELECT $customer, visit_time, window_end, 0 FROM $visits AS v WHERE window_end IS NOT NULL
  ) AS events
) AS numbered
GROUP BY $customer, visit_time
