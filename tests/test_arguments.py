"""Every argument of every public call rejects an invalid value with a SqlmineError."""

import inspect
import random
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sqlmine
from sqlmine.features.sequential_rules.steps import SequenceOptions
from sqlmine.options import Options

#: No argument accepts one of these.
INVALID_VALUES = [object(), pd.NA, [[{}]], np.zeros((2, 2, 2)), "a\0b", "\ud800", 1j, len]
#: Some arguments accept some of these.
UNUSUAL_VALUES = [
    None, "", b"x", -1, 10**300, float("nan"), True, [None], {}, {"a": [1]}, np.array(1), np.array(["a", "b"]),
    pd.Series([True, False]), pd.DataFrame({"a": [1, 2]}), pa.array([1, 2]), pd.NaT,
]  # fmt: skip
OPTION_NAMES = sorted(
    Options.get_declared_arguments().keys() | SequenceOptions.get_declared_arguments().keys() | {"target"}
)
SOURCE = {"source": "lines", "min_count": 1}
CALLS = {
    **dict.fromkeys(["frequent_itemsets", "association_rules", "discover", "companions", "recommender"], SOURCE),
    "sequential_rules": SOURCE | {"customer": "shop", "time": "tid"},
    "to_sql": {"table": "lines", "min_count": 1},
    "load": {"name": "saved"},
    "generate": {"name": "T2.I2.D3", "n_patterns": 3},
    "itemsets.rules": {},
    "rules.save": {"name": "copy", "replace": True},
    "rules.write": {"path": "rules.csv"},
    "rules.report": {"path": "rules.html"},
    "rules.plot": {},
    "rules.baskets": {"items": "a"},
    "rules.recount": {},
    "rules.compare": {},
    **{f"{model}.recommend": {"source": "lines"} for model in ("rules", "model", "sequences")},
    **{f"{model}.evaluate": {"source": "lines"} for model in ("rules", "model")},
}


@pytest.fixture(scope="module")
def results():
    with duckdb.connect() as con:
        con.execute("CREATE TABLE lines AS SELECT i // 2 AS tid, ['a', 'b'][i % 2 + 1] AS item FROM range(8) AS r(i)")
        con.execute("CREATE OR REPLACE TABLE lines AS SELECT *, tid // 2 AS shop FROM lines")
        rules = sqlmine.association_rules("lines", con, per="shop", min_count=1)
        rules.save("saved")
        yield {
            "rules": rules,
            "itemsets": sqlmine.frequent_itemsets("lines", con, min_count=1),
            "model": sqlmine.recommender("lines", con),
            "sequences": sqlmine.sequential_rules("lines", con, customer="shop", time="tid", min_count=1),
        }


@pytest.mark.parametrize("call_name", CALLS)
def test_public_call_with_invalid_argument_raises_only_sqlmine_error(results, call_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    owner, _, name = call_name.rpartition(".")
    function = getattr(results[owner] if owner else sqlmine, name)
    parameters = inspect.signature(function).parameters.values()
    names = [parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD]
    call = partial(function, **CALLS[call_name])
    if "con" in names and name != "generate":
        call = partial(call, con=results["rules"].con)
    # The calls share their options, so each call tries a sample of the values on those.
    rng, values = random.Random(call_name), INVALID_VALUES + UNUSUAL_VALUES
    cases = [(name, value) for name in names for value in values]
    if len(names) < len(parameters):
        cases += [(name, value) for name in OPTION_NAMES for value in rng.sample(values, 2)]
    failures = []
    for name, value in cases:
        if value is None and not owner.startswith("rules") and name not in CALLS[call_name]:
            continue  # None selects the default, which is a full run.
        try:
            call(**{name: value})
        except sqlmine.SqlmineError:
            continue
        except Exception as error:
            failures.append(f"{name}={value!r:.20}: {error!r:.80}")
        else:
            if any(value is invalid for invalid in INVALID_VALUES):
                failures.append(f"{name}={value!r:.20} was accepted")
    assert not failures, "\n".join(failures)
