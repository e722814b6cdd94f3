"""Conversion of a result to a DataFrame with mlxtend's columns."""

lazy import pandas

from sqlmine.measures import build_measure_sql
from sqlmine.visualization.view import ResultView

_MEASURES = (
    "antecedent support", "consequent support", "support", "confidence", "lift", "representativity",
    "leverage", "conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski",
)  # fmt: skip


def to_mlxtend_frame(view: ResultView) -> pandas.DataFrame:
    engine, quote = view.engine, view.engine.quote.quote_name
    frame_names = {side: f"{side}s" for side in view.kind.sides}
    if view.kind.has_measures:
        result_columns = [
            *map(quote, frame_names),
            *(engine.add_alias(build_measure_sql(name), quote(name)) for name in _MEASURES),
        ]
    else:
        result_columns = [quote("support"), *map(quote, frame_names)]
    columns = [*map(quote, view.description.per), *result_columns]
    with engine.open_session():
        rows_with_total = engine.render_sql(
            "SELECT *, $n AS n FROM $result AS r", n=view.description.build_basket_count_sql(), result=view.table
        )
        rows = engine.to_arrow(view.build_ordered_select(columns=columns, rows=rows_with_total))
    frame = rows.drop_columns(list(frame_names)).to_pandas()
    for side, frame_name in frame_names.items():
        frame.insert(rows.column_names.index(side), frame_name, list(map(frozenset, rows[side].to_pylist())))
    return frame
