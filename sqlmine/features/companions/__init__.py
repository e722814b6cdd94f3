"""`companions`: the items most often bought with each item."""
