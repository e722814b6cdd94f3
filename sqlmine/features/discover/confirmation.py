"""Tests the candidates on the holdout set, and scores the significant ones on all baskets.

With `customer`, `count` and `expected_count` are divided by the design effect in the test and in the score, and at
least two effective baskets must remain in the holdout set. A bundle must also exceed its expected count under full
independence of its items.

A group that is not split is corrected for all possible itemsets, except those with items too rare to be significant.
The shortest length gets 1/2 of `max_p`, the next 1/4, and so on. Its p-value is an upper bound of the binomial tail
with one trial per basket of the best split's rarer part.
"""

from sqlmine.extensions.significance import filter_significant_rows
from sqlmine.extensions.size_model import SizeModel, add_poisson_p_value
from sqlmine.features.discover.candidates import MIN_LIFT, build_log_likelihood_ratio
from sqlmine.features.discover.holdout_split import HoldoutSplit
from sqlmine.options import Options
from sqlmine.pattern_counting import compute_design_effects
from sqlmine.templates.fragments import TRUE, Sql, Table

# The lift is capped here: above it the expected count is negligible, and the rank depends only on the count.
_MAX_LIFT = 10.0


def confirm_candidates(split: HoldoutSplit, candidates: Table, options: Options, predicate: Sql) -> Table:
    """Numbered rows of (grp, items, length, p_value): the candidates that are significant against every split."""
    workspace = split.workspace
    with workspace.open_scope() as retained_tables:
        bundles, _ = _find_best_splits(split, candidates, Sql("is_held_out"))
        counts = workspace.materialize_template("features/discover/effective_counts", bundles=bundles)
        tests = workspace.materialize_template(
            "features/discover/binomial_test",
            tests=add_poisson_p_value(workspace, counts, "observed", "mean"),
            groups=split.groups,
            min_split_baskets=split.min_split_baskets,
        )
        families = workspace.materialize_template(
            "features/discover/test_families",
            baskets=split.baskets,
            items=split.items,
            groups=split.groups,
            predicate=predicate,
            max_p=options.max_p or 1.0,
        )
        weighted = workspace.materialize_template(
            "features/discover/weighted_tests",
            tests=tests,
            candidates=candidates,
            families=families,
            groups=split.groups,
            min_split_baskets=split.min_split_baskets,
            min_length=options.effective_min_length,
        )
        tested = workspace.render_sql("SELECT DISTINCT per1, tested FROM $tests AS t", tests=weighted)
        p_values = workspace.render_sql("SELECT per1, items, raw_p_value, p_value FROM $tests AS t", tests=weighted)
        passing = filter_significant_rows(workspace, p_values, options, ("grp",), lambda: tested)
        columns = "SELECT per1 AS grp, items, list_size(items) AS length, raw_p_value AS p_value FROM $passing AS p"
        retained_tables.append(
            workspace.store_table("confirmed", workspace.render_sql(columns, passing=passing), numbered=True)
        )
    return retained_tables[0]


def score_bundles(split: HoldoutSplit, confirmed: Table) -> Table:
    """Rows of `sql/features/discover/scores.sql`."""
    workspace = split.workspace
    bundles, model = _find_best_splits(split, confirmed, TRUE)
    return workspace.materialize_template(
        "features/discover/scores",
        bundles=bundles,
        tests=confirmed,
        independent=model.compute_independent_counts(bundles),
        groups=split.groups,
        split_ratio=build_log_likelihood_ratio(
            workspace, workspace.render_sql("greatest(expected_count, count / $lift)", lift=_MAX_LIFT)
        ),
        total_ratio=build_log_likelihood_ratio(workspace, Sql("independent_count")),
        min_lift=MIN_LIFT,
    )


def _find_best_splits(split: HoldoutSplit, candidates: Table, predicate: Sql) -> tuple[Table, SizeModel]:
    """Rows of `sql/features/discover/best_splits.sql`, counted in the baskets that satisfy `predicate`."""
    workspace = split.workspace
    select = (
        "SELECT grp AS per1, rowid AS tid1, items, size, sampling_unit AS customer FROM $baskets AS b WHERE $predicate"
    )
    baskets = workspace.render_sql(select, baskets=split.baskets, predicate=predicate)
    transaction_items = split.unnest_baskets(baskets)
    (subset_count,) = workspace.fetch_one("SELECT sum(power(2, length)) FROM $candidates AS c", candidates=candidates)
    workspace.budget.check_rows(int(subset_count or 0), "Testing bundles", "subsets of candidates")
    subsets = workspace.materialize_template("features/discover/subsets", candidates=candidates)
    model = SizeModel(workspace, transaction_items, baskets, subsets.name)
    splits = model.add_expected_count(
        workspace.materialize_template("features/discover/splits", subsets=subsets, counts=model.select_counts())
    )
    design_effects = workspace.render_sql(
        "SELECT items, 1 AS design_effect FROM $candidates AS c", candidates=candidates
    )
    if "customer" in split.source.extras:
        full_itemsets = workspace.render_sql("SELECT grp AS per1, items FROM $candidates AS c", candidates=candidates)
        patterns = workspace.store_table("full_itemsets", full_itemsets, numbered=True)
        design_effects = workspace.render_sql(
            "SELECT p.items, e.design_effect FROM $effects AS e JOIN $patterns AS p ON p.rowid = e.pattern",
            effects=compute_design_effects(workspace, split.unnest_baskets(baskets, with_customer=True), patterns),
            patterns=patterns,
        )
    return workspace.materialize_template(
        "features/discover/best_splits", splits=splits, design_effects=design_effects
    ), model
