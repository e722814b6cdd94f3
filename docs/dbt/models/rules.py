import sqlmine


def model(dbt, session):
    dbt.config(materialized="table")
    lines = dbt.ref("order_lines")
    with sqlmine.association_rules(lines, session, tid="order_id", item="product", min_support=0.01) as rules:
        table = rules.to_arrow()
    return table  # noqa: RET504 (dbt wants the return at the end of the function)
