"""SQL generation: typed fragments, parameterized templates, and the quoting of user input."""
