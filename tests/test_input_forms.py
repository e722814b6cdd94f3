"""Sparse matrices, missing markers in attributes, and the column selection of item mappings."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import sqlmine


def get_counts(source, con=None, **arguments):
    with sqlmine.frequent_itemsets(source, con, min_count=1, **arguments) as result:
        return {tuple(row["itemset"]): (row["count"], row["support"]) for row in result.to_arrow().to_pylist()}


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.dok_array])
def test_sparse_matrix_equals_list_of_baskets(duck, convert):
    cells = np.random.default_rng(1).choice([0, 0, 0, -1, 2, 0.5, np.nan], (30, 4))
    cells[-2:] = 0
    baskets = [np.flatnonzero(row > 0).tolist() for row in cells]
    assert get_counts(convert(cells), duck.con) == get_counts(baskets, duck.con)


def test_sparse_matrix_ignores_explicit_zeros_and_is_unchanged():
    matrix = sparse.csr_array(([1, 0, 1, 1], [2, 0, 2, 1], [0, 3, 3, 4]), shape=(3, 3))
    assert get_counts(matrix, layout="onehot") == {(1,): (1, 1 / 3), (2,): (1, 1 / 3)}
    assert matrix.indices.tolist() == [2, 0, 2, 1]
    result = sqlmine.frequent_itemsets(matrix, min_count=1, labels=np.array(["ab", "cd", "ef"]))
    assert result.to_arrow()["label"].to_pylist() == ["cd", "ef"]
    assert result.baskets([1]).to_arrow()["tid"].to_pylist() == [2]
    with pytest.raises(sqlmine.InputError, match="a row per basket"):
        get_counts(sparse.coo_array([1, 0]))


@pytest.mark.parametrize(("bins", "item"), [(None, "age=20"), ({"age": 0}, "age=20"), ({"age": [9]}, "age=[9, inf)")])
def test_na_is_missing_only_in_numeric_attribute(tmp_path, bins, item):
    path = tmp_path / "orders.csv"
    path.write_text("tid,item,age,region\n1,a,20.0,NA\n2,a,NA,EU\n3,a,n/a,NA\n4,a,NaN,NA\n")
    counts = get_counts(path, attributes=["age", "region"], bins=bins, max_length=1)
    assert counts == {("a",): (4, 1), (item,): (1, 0.25), ("region=NA",): (3, 0.75), ("region=EU",): (1, 0.25)}


def test_mapping_columns_are_named_after_colon(duck, tmp_path):
    path, baskets = tmp_path / "products.csv", [["1", "2"], ["1", "3"]]
    path.write_text("aisle,name,sku\nx,tea,1\nx,milk,2\ny,jam,3\n")
    with pytest.raises(sqlmine.InputError, match="as in 'SOURCE:aisle,name'"):
        get_counts(baskets, labels=path)
    with pytest.raises(sqlmine.InputError, match="no column 'title' for labels"):
        get_counts(baskets, labels=f"{path}:sku,title")
    duck.con.read_csv(path).create("products")
    for labels in (f"{path}:sku,name", "products:3,2", "SELECT sku::TEXT, name FROM products WHERE name <> 'a:b,c'"):
        arguments = {"labels": labels, "cross_category": f"{path}:sku,aisle"}
        result = sqlmine.frequent_itemsets(baskets, duck.con, min_count=1, **arguments)
        assert result.to_arrow()["label"].to_pylist() == ["tea + jam"]


def test_graph_of_bundles_has_their_items():
    bundles = sqlmine.discover(Path(__file__).parent.parent / "datasets" / "shop.csv", tid="order_id", item="product")
    chart = bundles.plot("graph", limit=3).to_dict()
    (rows,) = chart["datasets"].values()
    assert [row["items"] for row in rows] == bundles.to_arrow()["itemset"].to_pylist()[:3]
    assert chart["title"]["text"] == "Which products do these bundles join?"
