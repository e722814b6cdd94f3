-- An expression: the weight of a rule of rule_scores.sql, rounded up to a multiple of `unit`.
ceil(power(smoothed_confidence * power(rarity, $damping), $sharpness) / sqrt(CAST(rank AS DOUBLE)) / $unit) * $unit
