"""The results of passes 1 and 2 that the runs on one `Transactions` share."""

from dataclasses import dataclass

from sqlmine.compiled.blocks import Blocks
from sqlmine.compiled.support import BitmapIndex
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class CachedPairs:
    min_count: int
    #: The cached code of the item that has the code 0 in `counts` and `index`.
    first_code: int
    #: The basket count for each length, over the items from `first_code` on.
    length_counts: dict[int, int]
    #: Rows of (parent, item, count).
    counts: Table
    index: BitmapIndex | None
    #: `index` is None despite this if the bitmaps were too large.
    requested_bitmaps: bool

    def get_tables(self) -> list[Table]:
        return [self.counts, *(self.index.tables if self.index else ())]


@dataclass
class BasketCache:
    #: The workspace that drops the tables.
    owner: Workspace
    #: The transaction items that were counted.
    rows: Sql
    groups: Table
    item_counts: Table
    #: Rows of (code, item, count) for every item, with its code in `blocks` and its support count.
    items: Sql
    #: None where the compiled functions are unavailable, or not worth loading.
    blocks: Blocks | None
    pairs: CachedPairs | None = None
