-- An expression: a row of customer_evidence.sql as one score, a multiple of 2^-32 that fits in a sort key.
ceil(least(cart_score + (history_weight + popularity_weight) * ($boost * cart_score + $offset), $max_score) / $unit) * $unit
