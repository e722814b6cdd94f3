"""`.recount()`: the counts of known itemsets or rules in another source."""
