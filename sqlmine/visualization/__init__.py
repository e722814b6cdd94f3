"""Presentation of a result: text, notebook tables, charts and the HTML report."""
