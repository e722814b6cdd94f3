"""`discover`: itemsets that are mined from one half of the baskets and tested on the other."""
