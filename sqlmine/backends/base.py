"""The backend contract.

A backend implements the abstract methods of `StatementExecutor`, and sets `dialect`, `quote` and `catalog_class`.
One that mines also sets `costs` and implements `create_temp_table`. All other hooks are optional.
"""

from typing import Any, ClassVar

from sqlmine.backends.catalog import Catalog
from sqlmine.backends.executor import Column
from sqlmine.backends.mining import MiningMixin
from sqlmine.backends.sharing import SharedConnection
from sqlmine.errors import InputError
from sqlmine.templates.fragments import Table

__all__ = ["Column", "Engine"]


class Engine(SharedConnection, MiningMixin):
    catalog_class: ClassVar[type[Catalog]]
    #: False for a warehouse that is only read from and saved to.
    can_mine: ClassVar[bool] = True
    #: Whether a table can be scanned several times inside `snapshot()` without a copy.
    rereads_tables: ClassVar[bool] = False
    #: Whether the engine runs in this process, and so can read local files and Python objects.
    reads_local_files: ClassVar[bool] = False
    #: With compute="local", the catalog of the database that has the source and the saved results.
    warehouse: Catalog | None = None

    def __init__(self, con: Any, memory_limit: int | None = None) -> None:
        super().__init__(con)
        self.memory_limit = memory_limit

    @property
    def catalog(self) -> Catalog:
        return self.catalog_class(self)

    @property
    def destination(self) -> Catalog:
        """The catalog that results are saved to and loaded from."""
        if self.is_private and not self.warehouse:
            raise InputError(
                "This result is in a private database that is deleted when the result is closed."
                " Use .write(path), or pass con= to mine into a database."
            )
        return self.warehouse or self.catalog

    def get_native_frame(self, table: Table) -> Any:
        """`table` as a distributed DataFrame."""
        raise InputError("to_spark needs a result mined on Spark. Use spark.createDataFrame(result.to_arrow()).")
