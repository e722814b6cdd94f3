"""The `load` function."""

from dataclasses import replace
from typing import Literal

from sqlmine.errors import InputError
from sqlmine.execution.run import connect_engine
from sqlmine.options import Options, validate_text
from sqlmine.results import saving
from sqlmine.results.result import Result, wrap_result


def load(name: str, con: object = None, compute: Literal["database", "local"] | None = None) -> Result:
    """Load the result that `.save(name)` stored. It has its original class, to which `isinstance` narrows it."""
    if con is None:
        raise InputError("load needs con (--db): the database that the result was saved in.")
    name, engine = validate_text("name", name), connect_engine(con, None, Options.parse_arguments({"compute": compute}))
    result_table = saving.load_result_table(engine, name)
    with engine.destination.open_session():
        return wrap_result(replace(result_table, loaded_from=(engine.destination.find_table(name).name,)))
