"""The support counting plans, and the cost-based selection among them."""
