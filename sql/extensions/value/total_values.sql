-- With fixed prices, a pattern has the same value in each of its transactions.
SELECT v.pattern, v.value * p.count AS value FROM $unit_values AS v JOIN $patterns AS p ON p.rowid = v.pattern
