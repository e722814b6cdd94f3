"""`frequent_itemsets` and `association_rules`."""
