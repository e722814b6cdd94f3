"""`sequential_rules`: rules from one visit of a customer to later ones."""
