-- A visit is a customer's rows at one time. `window_end` is the time of the next visit, or the visit's time plus
-- `within`. It is NULL if the window extends past the source's latest time.
SELECT $customer, visit_time, CASE WHEN window_end <= (SELECT max(visit_time) FROM $source_items AS l) THEN window_end END AS window_end
FROM (
  SELECT *, $window_end AS window_end
  FROM (SELECT DISTINCT $customer, visit_time FROM $transaction_items AS l WHERE tid1 IS NOT NULL) AS visits
) AS visits
