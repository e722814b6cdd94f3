"""The input tables and files of a result and its ancestors, which no output may overwrite."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from sqlmine.templates.quoting import TableName


@dataclass(frozen=True)
class Lineage:
    tables: tuple[TableName, ...] = ()
    files: tuple[str, ...] = ()
    #: A saved result identifies its input files by these, because its comment must not contain paths.
    path_hashes: tuple[str, ...] = ()

    def __or__(self, other: Lineage) -> Lineage:
        return Lineage(
            tuple(dict.fromkeys(self.tables + other.tables)),
            tuple(dict.fromkeys(self.files + other.files)),
            tuple(dict.fromkeys(self.path_hashes + other.path_hashes)),
        )

    def contains_file(self, path: Path) -> bool:
        """Whether the existing file `path` is an input, also under another name."""
        return hash_path(path) in self.path_hashes or any(
            Path(file).exists() and path.samefile(file) for file in self.files
        )


def hash_path(path: str | Path) -> str:
    return hashlib.blake2b(os.fsencode(os.path.normcase(os.path.realpath(path))), digest_size=8).hexdigest()
