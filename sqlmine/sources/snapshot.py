"""A copy of a source's rows in a temp table, which later runs read in place of the source."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from sqlglot import exp

from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.source_table import SourceTable
from sqlmine.sources.transaction_items import ExtraColumn, TransactionItems
from sqlmine.workspace import Workspace

#: The arguments that define how the source was read. A later call cannot change them.
FIXED_ARGUMENTS = ("item", "item_separator", "ignore", "layout", "encoding", "separator", "header", "sheet", "compute")


@dataclass
class Snapshot:
    #: The workspace of the mining engine, and the one that stores `rows`. They differ for a file on a server engine.
    workspace: Workspace
    reader: Workspace
    #: The rows that passed `options.where`.
    rows: SourceTable
    options: Options
    #: The layout that `options` gave or that was inferred.
    layout: str
    #: The column that stores each expression, by the expression's argument name and text.
    expression_columns: Mapping[tuple[str, str], str]
    #: The transaction items for `options`, without extra columns.
    transaction_items: TransactionItems | None = None
    is_closed: bool = False
    #: The later part of each combined `where`. A follow-up run passes the combined one, which its parent recorded.
    _later_conditions: dict[str | None, str] = field(default_factory=dict)

    def check_open(self) -> None:
        if self.is_closed:
            raise InputError("These Transactions are closed, and their tables were dropped. Pass another source.")

    def resolve_options(self, options: Options) -> Options:
        """Add the snapshot's source arguments to `options`, whose `where` becomes the part that is not yet applied."""
        changed = options.get_changed_arguments()
        inherited: dict[str, Any] = {
            name: getattr(self.options, name)
            for name in ("tid", "attributes", "bins", "date_format", "decimal", *FIXED_ARGUMENTS)
            if name in FIXED_ARGUMENTS or name not in changed
        }
        where = self._later_conditions.get(options.where, options.where)
        return replace(options, **inherited, where=None if where == self.options.where else where)

    def combine_where(self, where: str | None) -> str | None:
        """The condition that selects the same rows of the original source as `where` does of the snapshot."""
        if not (where and self.options.where):
            return where or self.options.where
        combined = f"({self.options.where}) AND ({where})"
        self._later_conditions[combined] = where
        return combined

    def resolve_extras(self, options: Options, extras: Sequence[ExtraColumn]) -> tuple[Options, list[ExtraColumn]]:
        """Replace each stored expression with its column. A `time` expression in `tid` becomes an extra column."""
        time_extras = [ExtraColumn(*key, "typed") for key in self.expression_columns if key[1] in options.tid]
        resolved = []
        for extra in dict.fromkeys([*extras, *time_extras]):
            if column := self.expression_columns.get((extra.name, extra.text)):
                options = replace(options, tid=tuple(name for name in options.tid if name != extra.text))
            resolved.append(replace(extra, text=column, form="expression") if column else extra)
        return options, resolved

    def check_columns(self, options: Options, extras: Sequence[ExtraColumn]) -> None:
        """Raise InputError if an argument reads a column of the source that was not stored."""
        names = [*options.tid, *options.per, *options.attributes, *(options.bins or ())]
        names += [extra.text for extra in extras]
        for text in filter(None, [options.where, *(extra.text for extra in extras if extra.form != "label")]):
            with suppress(InputError):  # LayoutReader reports an invalid expression by its argument name.
                tree = self.reader.engine.quote.parse_tree(text, "where", "one SQL expression")
                names += [node.name for node in tree.find_all(exp.Column) if not node.parent_select]
        for name in names:
            if (column := self.rows.find_column(name)) and column not in (self.rows.stored or ()):
                label = self.rows.get_label(column)
                raise InputError(
                    f"These Transactions did not keep the column {label!r}. Create them with {label!r} in columns=."
                )

    def has_same_baskets(self, options: Options, extras: Sequence[ExtraColumn]) -> bool:
        """Whether `options` and `extras`, both resolved, give the baskets of `transaction_items`."""
        own_options, own_extras = self.resolve_extras(self.options, ())
        names = ("tid", "attributes", "bins", "date_format", "decimal")
        return (
            not (options.where or options.per)
            and all(getattr(options, name) == getattr(own_options, name) for name in names)
            and [extra for extra in extras if self._extends_key(extra)] == own_extras
        )

    def _extends_key(self, extra: ExtraColumn) -> bool:
        """Whether `extra` is an expression that describes the transaction, and so is part of its key."""
        is_expression = extra.form == "expression" or (extra.form == "typed" and not self.rows.find_column(extra.text))
        return is_expression and not extra.of_item


class SnapshotSource:
    """The base class of `Transactions`, by which the layers below `features` recognize it."""

    _snapshot: Snapshot
    #: The arguments that a call on this source inherits.
    _arguments: Mapping[str, Any]


def get_snapshot(source: object) -> Snapshot | None:
    if not isinstance(source, SnapshotSource):
        return None
    source._snapshot.check_open()
    return source._snapshot
