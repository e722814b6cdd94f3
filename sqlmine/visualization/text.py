"""Helpers that convert result cells to display text."""

import unicodedata
from typing import Any


def sanitize_text(text: str) -> str:
    """Escape control and bidirectional characters, so that a label cannot inject terminal sequences."""
    return "".join(
        char.encode("unicode_escape").decode() if unicodedata.category(char) in ("Cc", "Cf", "Zl", "Zp") else char
        for char in text
    )


def to_list(cell: Any) -> list[Any]:
    """Return the items of `cell`, which is a list or a single item."""
    return cell if isinstance(cell, list) else [cell]
