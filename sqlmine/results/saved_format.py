"""The JSON that a saved table carries as its comment.

Released JSON keys never change. When an attribute is renamed, update its value in `SCHEMA`. To change a key or its
meaning, increment `VERSION` and add a migration.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlmine.backends.base import Column
from sqlmine.errors import InputError
from sqlmine.execution.description import Description
from sqlmine.mining import Pass, SourceStatistics

VERSION = 2
type Json = dict[str, Any]


@dataclass(frozen=True)
class SavedMetadata:
    description: Description
    #: The result's columns, in order. Format 1 did not store them.
    columns: list[Column] = field(default_factory=list)
    row_count: int | None = None
    #: In a history table, the timestamp of the latest run's rows.
    mined_at: datetime | None = None


def _map_to_same_names(*names: str) -> dict[str, str]:
    return {name: name for name in names}


#: For each serialized class, a map from JSON key to attribute name. A missing key gets the attribute's default.
SCHEMA: dict[type, dict[str, str]] = {
    Description: _map_to_same_names(
        "kind", "per", "order", "parameters", "passes", "rules_checked", "seconds", "notes", "has_taxonomy",
        "has_labels", "source", "source_tables", "source_path_hashes", "details",
    ) | {"facts": "statistics"},
    SourceStatistics: _map_to_same_names(
        "baskets", "groups", "items", "null_tid_rows", "null_item_rows", "case_variants", "mean_basket_size",
        "commonest_items",
    ),
    Pass: _map_to_same_names(
        "k", "method", "candidates", "frequent", "estimated_rows", "actual_rows", "seconds", "joined", "reason", "plan"
    ),
    Column: _map_to_same_names("name", "kind", "is_list") | {"type": "sql_type"},
}  # fmt: skip


def _migrate_format_1(document: Json) -> Json:
    return {"run": document, "columns": [], "rows": None, "mined_at": None}


#: For each format version, the function that converts its JSON to the next version.
_MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: _migrate_format_1}


def encode_metadata(metadata: SavedMetadata) -> str:
    document = {
        "sqlmine_format": VERSION,
        "run": metadata.description,
        "columns": metadata.columns,
        "rows": metadata.row_count,
        "mined_at": metadata.mined_at,
    }
    return json.dumps(document, default=_serialize_value)


def _serialize_value(value: object) -> object:
    """Serialize a class in `SCHEMA` as an object, and any other non-JSON value, such as a date, as text."""
    keys = SCHEMA.get(type(value))
    return {key: getattr(value, attribute) for key, attribute in keys.items()} if keys else str(value)


def decode_metadata(comment: str | None, table_name: str) -> SavedMetadata:
    try:
        document = json.loads(comment or "")
        version = document["sqlmine_format"]
        if version > VERSION:
            raise InputError(f"{table_name!r} was saved in format {version} by a newer sqlmine. Upgrade to load it.")
        for old_version in range(version, VERSION):
            document = _MIGRATIONS[old_version](document)
        run = document["run"]
        nested_objects = {
            "facts": _deserialize_object(SourceStatistics, run["facts"]),
            "passes": [_deserialize_object(Pass, row) for row in run["passes"]],
        }
        return SavedMetadata(
            _deserialize_object(Description, run | nested_objects),
            [_deserialize_object(Column, column) for column in document["columns"]],
            document["rows"],
            document["mined_at"] and datetime.fromisoformat(document["mined_at"]),
        )
    except ValueError, KeyError, TypeError, AttributeError:
        raise InputError(f"{table_name!r} was not saved by sqlmine, or its comment has been changed.") from None


def _deserialize_object(cls: type, document: Json) -> Any:
    return cls(**{attribute: document[key] for key, attribute in SCHEMA[cls].items() if key in document})
