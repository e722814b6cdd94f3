-- Replace each side of the rules with its mapped list: item numbers with items, or the reverse.
SELECT $columns, a.items AS antecedent, c.items AS consequent
FROM $rules AS r
JOIN $antecedents AS a ON a.side = r.antecedent
JOIN $consequents AS c ON c.side = r.consequent
