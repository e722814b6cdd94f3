"""Chart specifications. `.plot` supplies rows from SQL; the report supplies those of its scatter plot.

A row of the scatter, graph and matrix has `name`, `group`, its metrics, and labels in `left`, `right` and `items`.
"""

from dataclasses import dataclass
from typing import Any

import altair as alt

from sqlmine.mining.level import Pass
from sqlmine.visualization.roles import ColumnRoles
from sqlmine.visualization.view import ResultView

BLUE, GREY = "#3d7cc9", "#8a94a3"
WIDTH = 460
#: The height in pixels of one line of a label.
LINE_HEIGHT = 13
_TOOLTIP_FORMATS = {"count": ",", "fraction": ".3~%", "ratio": ",.3~r", "probability": ".2~g", "number": ",.3~r"}
_TICK_FORMATS = {"count": ",.0f", "fraction": ".3~p"}


@dataclass(frozen=True)
class ChartBuilder:
    roles: ColumnRoles
    #: The range of the strength metric over the whole result, so that all charts share one colour scale.
    strength_range: tuple[float, float]
    has_zero_counts: bool

    @classmethod
    def from_view(cls, view: ResultView, roles: ColumnRoles) -> ChartBuilder:
        name = view.engine.quote.quote_name
        parameters = {"strength": roles.strength_metric, "count": roles.find_metric("count")}
        columns = {parameter: name(column) if column else 1 for parameter, column in parameters.items()}
        (row,) = view.fetch_template("visualization/metric_ranges", **columns).to_pylist()
        return cls(roles, (float(row["min_strength"] or 1), float(row["max_strength"] or 1)), row["min_count"] == 0)

    @property
    def kinds(self) -> list[str]:
        if self.roles.is_per_customer:
            return []
        if self.roles.kind == "substitutes":
            return ["scatter"]
        return ["scatter", "graph", "matrix", "items"] if len(self.roles.sides) == 2 else ["items", "scatter"]

    @property
    def axes(self) -> tuple[str, str]:
        """The scatter plot's x and y metrics: previous and current for a recount, otherwise frequency and strength."""
        find_metric, last = self.roles.find_metric, self.roles.metrics[-1]
        if self.roles.kind == "substitutes":
            return "customers", "score"
        if previous := find_metric("was_confidence", "was_support"):
            return previous, previous.removeprefix("was_")
        return find_metric("support", "count") or last, find_metric("confidence", "adjusted_lift", "length") or last

    def get_title(self, kind: str) -> str:
        """Return the question that the chart answers. `kind` is "scatter", "graph" or "matrix"."""
        noun = self.roles.row_noun
        if kind == "graph":
            return f"Which products do these {noun} join?"
        return "Which “if” goes with which “then”?" if kind == "matrix" else self._describe_scatter()[0]

    def _describe_scatter(self) -> tuple[str, str]:
        """Return the scatter plot's title, and a sentence on how to read it."""
        noun, (_, y) = self.roles.row_noun, self.axes
        if self.roles.is_recount:
            return f"Which {noun} rose, and which fell?", "Those above the dashed line rose."
        if self.roles.kind == "substitutes":
            return "Which substitutes score high with many customers?", "Look at the top right."
        quality = {"confidence": "often true", "adjusted_lift": "far above chance", "length": "large"}.get(y, "strong")
        return f"Which {noun} are both common and {quality}?", "Look at the top right."

    def build_page_scatter(self) -> dict[str, Any]:
        """Return the scatter plot for `charts.js`, which supplies the dataset "rows"."""
        title, hint = self._describe_scatter()
        spec = self.build_scatter({"name": "rows"}).to_dict(validate=False)
        return {"title": title, "hint": hint, "axes": self.axes, "spec": spec}

    def build_chart(self, kind: str, data: Any) -> Any:
        return getattr(self, f"build_{kind}")(data)

    def build_scatter(self, data: Any) -> Any:
        x, y = self.axes
        is_recount = self.roles.is_recount
        # A logarithmic scale cannot represent 0.
        scale_type = "linear" if is_recount else "sqrt" if self.has_zero_counts else "log"
        scale_options: dict[str, Any] = {"nice": False, "padding": 10}
        x_encoding = alt.X(f"{x}:Q", scale={"type": scale_type, **scale_options}, **self._build_axis(x))
        y_encoding = alt.Y(f"{y}:Q", scale={"zero": is_recount, **scale_options}, **self._build_axis(y))
        base = alt.Chart(data).encode(x_encoding, y_encoding)
        # A recounted row can have a lift of 0 or NULL, which has no colour and would hide its point.
        colour = alt.value(BLUE) if is_recount else self._build_colour()
        if self.roles.is_comparison:
            colour = alt.Color("group:N", title=" and ".join(self.roles.group_columns))
        points = base.mark_circle(size=42, opacity=0.75).encode(color=colour, tooltip=self._build_tooltip())
        identity_line = base.transform_calculate(as_=y, calculate=f"datum.{x}").mark_line(color=GREY, strokeDash=[4, 3])
        return (alt.layer(points, identity_line) if is_recount else points).properties(width=WIDTH, height=300)

    def build_graph(self, data: Any) -> Any:
        """Draw one row per item, so that labels cannot overlap, and one column per rule."""
        group_axis = alt.Axis(labelExpr="slice(datum.value, indexof(datum.value, ' ') + 1)", labelLimit=0, title=None)
        base = (
            alt.Chart(data)
            .transform_window(rank="row_number()")
            .transform_calculate(column="datum.rank + ' ' + datum.group")
            .transform_calculate(numbers="sequence(length(datum.items))")
            .transform_flatten(["items", "numbers"], as_=["item", "n"])
            .transform_calculate(side="datum.n < length(datum.left) ? 'If' : 'Then'")
            .encode(
                alt.X(
                    "column:N",
                    sort={"field": "rank", "op": "min"},
                    axis=group_axis if self.roles.group_columns else None,
                ),
                alt.Y("item:N", sort={"field": "rank", "op": "min"}, title=None).axis(
                    labelLimit=0, grid=True, ticks=False, domain=False, labelPadding=6
                ),
                color=self._build_colour(),
                tooltip=self._build_tooltip(),
            )
        )
        shapes = alt.Shape("side:N", title=None).scale(domain=["If", "Then"], range=["circle", "triangle-right"])
        markers = base.mark_point(filled=True, opacity=1).encode(
            shapes.legend(orient="bottom", symbolFillColor=GREY) if len(self.roles.sides) == 2 else shapes.legend(None),
            size=alt.when(alt.datum.side == "If").then(alt.value(60)).otherwise(alt.value(190)),
        )
        links = base.mark_line(strokeWidth=1.5).encode(detail="rank:O", color=self._build_colour(has_legend=False))
        return (
            alt.layer(links, markers)
            .resolve_scale(color="independent")
            .properties(width=alt.Step(19), height=alt.Step(19))
        )

    def build_matrix(self, data: Any, line_count: int = 1) -> Any:
        """An axis label has one line per item; `line_count` is the maximum over all labels."""
        axis_options: dict[str, Any] = {
            "labelExpr": "split(datum.value, '\\n')",
            "labelLimit": 0,
            "labelLineHeight": LINE_HEIGHT,
            "grid": True,
            "zindex": 0,
        }
        label_offset = f"(length(split(datum.value, '\\n')) - 1) * {LINE_HEIGHT / 2}"
        chart = alt.Chart(data).transform_calculate(
            first="(datum.group ? datum.group + ':\\n' : '') + join(datum.left, ' +\\n')",
            second="join(datum.right, ' +\\n')",
        )
        chart = chart.mark_rect(
            width=alt.RelativeBandSize(0.9), height=alt.RelativeBandSize(0.9), cornerRadius=3
        ).encode(
            alt.X("second:N", sort=None, title=None).axis(
                labelAngle=-90, labelOffset=alt.expr(f"-{label_offset}"), **axis_options
            ),
            alt.Y("first:N", sort=None, title=None).axis(labelOffset=alt.expr(f"-{label_offset}"), **axis_options),
            color=self._build_colour(),
            tooltip=self._build_tooltip(),
        )
        return chart.properties(
            width=alt.Step(LINE_HEIGHT * (line_count + 1)), height=alt.Step(LINE_HEIGHT * (line_count + 1))
        )

    def build_items(self, data: Any) -> Any:
        """Each row of `data` has `item`, `group`, `total` and the `unit` of that total."""
        text = "(datum.group ? datum.group + ': ' : '') + datum.item + ' · ' + format(datum.total, ',') + ' '"
        unit = "(datum.total == 1 ? slice(datum.unit, 0, -1) : datum.unit)"
        base = alt.Chart(data).transform_window(rank="row_number()").transform_calculate(text=f"{text} + {unit}")
        colour = alt.Color("group:N", legend=None) if self.roles.group_columns else alt.value(BLUE)
        return _build_labelled_bars(base.encode(tooltip=["item:N", "total:Q"]), {"total": colour})

    def _build_axis(self, metric: str) -> dict[str, Any]:
        term = self.roles.get_term(metric)
        tick_options: dict[str, Any] = {"tickMinStep": 1} if term.number_format == "count" else {}
        return {
            "title": term.title,
            "axis": alt.Axis(
                format=_TICK_FORMATS.get(term.number_format, ",.3~r"), tickCount=5, labelSeparation=8, **tick_options
            ),
        }

    def _build_colour(self, has_legend: bool = True) -> Any:
        if not (strength := self.roles.strength_metric):
            return alt.value(BLUE)
        # The ends of the colour scheme are excluded, because they lack contrast on a white or dark background.
        scheme = {"name": "viridis", "extent": [0.95, 0.3]}
        scale = {"type": "log", "domain": self.strength_range, "clamp": True, "nice": False, "scheme": scheme}
        legend = alt.Legend(
            type="gradient",
            orient="top",
            titleOrient="left",
            gradientLength=110,
            gradientThickness=9,
            gradientOpacity=1,
            format=",.2~r",
            values=self.strength_range,
        )
        return alt.Color(
            f"{strength}:Q",
            title=self.roles.get_term(strength).title,
            scale=scale,
            legend=legend if has_legend else None,
        )

    def _build_tooltip(self) -> list[alt.Tooltip]:
        terms = {metric: self.roles.get_term(metric) for metric in self.roles.metrics}
        metrics = [
            alt.Tooltip(f"{name}:Q", title=term.title, format=_TOOLTIP_FORMATS[term.number_format])
            for name, term in terms.items()
            if term.is_main
        ]
        return [alt.Tooltip("name:N", title="Products"), *metrics]


def build_passes_chart(records: list[Pass]) -> Any:
    """For each itemset length, draw the frequent itemset count over the candidate count."""
    rows = [
        {"rank": record.k, "text": _describe_pass(record), "candidates": record.candidates, "frequent": record.frequent,
         "method": record.method, "seconds": round(record.seconds, 3), "reason": record.reason}
        for record in records
    ]  # fmt: skip
    base = alt.Chart({"values": rows}).encode(tooltip=["method:N", "seconds:Q", "reason:N"])
    return _build_labelled_bars(base, {"candidates": alt.value(GREY + "66"), "frequent": alt.value(BLUE)})


def _describe_pass(record: Pass) -> str:
    prefix = f"Length {record.k}: {record.frequent:,} frequent"
    if record.frequent <= record.candidates:
        return f"{prefix}, of {record.candidates:,} candidates"
    if record.k == 1:
        return f"{prefix}, counting an item once for each group"
    # Perfect extensions have the count of their parent itemset, so they are not candidates.
    return f"{prefix}; " + (f"only {record.candidates:,}" if record.candidates else "none") + " needed counting"


def _build_labelled_bars(base: Any, colours: dict[str, Any]) -> Any:
    """Draw bars with their `text` field above them, where a long label can use the full width."""
    base = base.encode(alt.Y("rank:O", axis=None))
    bars = [
        base.mark_bar(size=9, yOffset=8, cornerRadiusEnd=2).encode(
            alt.X(f"{field}:Q", axis=None, stack=None).scale(nice=False), color=colour
        )
        for field, colour in colours.items()
    ]
    text = base.mark_text(align="left", dy=-6, fontSize=12).encode(text="text:N", x=alt.value(0))
    return alt.layer(*bars, text).properties(width=WIDTH, height=alt.Step(33), view=alt.ViewBackground(stroke=None))
