"""Common file and frame formats give the expected baskets, or an InputError that names the required argument."""

import io
import random

import pandas as pd
import pyarrow as pa
import pytest
from oracle import count_frequent_itemsets, flatten_baskets, get_itemset_counts

import sqlmine

BASKETS, ONEHOT = {"layout": "baskets"}, {"layout": "onehot"}
NAMES, COMMAS = {"tid": "order", "item": "goods"}, {"item_separator": ","}
THREE = "kiwi plum/plum kiwi fig/kiwi fig"
PAIRS = "kiwi plum/kiwi plum"


def mine_file(tmp_path, content, options):
    name, text = content if isinstance(content, tuple) else ("a.csv", content)
    (tmp_path / name).write_text(text)
    return sqlmine.frequent_itemsets(tmp_path / name, min_count=1, **options)


def matches_baskets(result, baskets):
    baskets = [basket.split() for basket in baskets.split("/")]
    return (get_itemset_counts(result), result.n_transactions) == (count_frequent_itemsets(baskets), len(baskets))


@pytest.mark.parametrize(
    ("content", "options", "baskets"),
    [
        ("items\nkiwi,plum,fig\nkiwi\nplum,kiwi\nfig,plum,kiwi\n", {}, "kiwi plum fig/kiwi/plum kiwi/fig plum kiwi"),
        ("7,kiwi\n7,plum\n8,kiwi\n8,plum\n", {"layout": "long", "header": False}, PAIRS),
        ("x,7,kiwi\ny,7,plum\nx,8,kiwi\nz,8,plum\n", {"tid": 2, "item": 3, "header": False}, PAIRS),
        ("order,goods\n7,kiwi\n7,plum\n8,kiwi\n8,plum\n", {"tid": 1, "item": 2, "header": True}, PAIRS),
        ("1,2\n1,3\n2,2\n", {"tid": 1, "item": 2, "header": False}, "2 3/2"),
        (("a.txt", "@CONVERTED_FROM_TEXT\n@ITEM=7=kiwi\n@ITEM=8=plum\n7 8 9\n7\n7 8\n"), {}, "7 8 9/7/7 8"),
        (("a.dat", "# made by hand, today\n% more\n7 8\n7\n"), {}, "7 8/7"),
        ("kiwi,plum\nTID,kiwi\n", BASKETS | {"header": False}, "kiwi plum/TID kiwi"),
        ("TID,kiwi\nkiwi,plum\n", BASKETS | {"header": False}, "kiwi plum/TID kiwi"),
        ("kiwi,plum,fig\nkiwi,,fig\n,plum,\n", BASKETS, "kiwi fig/plum"),
        ("tid,a,b\n1,kiwi,plum\n2,,\n3,fig\n", BASKETS, "kiwi plum//fig"),
        ("order,goods\n1,kiwi\n1,plum\n\ufeff order , goods \n2,kiwi\n2,plum\n", NAMES, PAIRS),
        ("Item 1,Item 2\nkiwi,plum\n Item 1 , Item 2\nplum,kiwi\n", BASKETS, PAIRS),
        ('"","V1","V2"\n"1","kiwi","plum"\n"2","plum","kiwi"\n', BASKETS, PAIRS),
        ("shop,a,b\nx,kiwi,plum\ny,fig\nx,plum,kiwi\n", BASKETS | {"ignore": "shop", "where": "shop = 'x'"}, PAIRS),
        ('order,goods\n1,"[""caf\\u00e9""]"\n', NAMES, "café"),
        ("goods\nkiwi|plum\nplum | kiwi|\n", {"item": "goods", "item_separator": "|"}, PAIRS),
    ],
)
def test_unambiguous_file_yields_expected_baskets(tmp_path, content, options, baskets):
    assert matches_baskets(mine_file(tmp_path, content, options), baskets)


NUMBERED = "".join(f"{n} 7 {8 + n % 2}\n" for n in range(1, 13))


@pytest.mark.parametrize(
    ("content", "options", "error_hint", "extra_options", "baskets"),
    [
        (
            'order,goods\n1,"kiwi, plum"\n2,"plum, kiwi, fig"\n3,"kiwi, fig"\n',
            NAMES,
            "item_separator=','",
            COMMAS,
            THREE,
        ),
        ("order,goods\n1,kiwi;plum\n2,kiwi;fig\n", NAMES, "=';'", {"item_separator": ";"}, "kiwi plum/kiwi fig"),
        ("order,goods\n1,kiwi plum\n2,plum kiwi fig\n3,kiwi fig\n", NAMES, "=' '", {"item_separator": "space"}, THREE),
        ('order,goods\n1,"{kiwi,plum}"\n2,{}\n3,{fig}\n', NAMES, "item_separator=','", COMMAS, "kiwi plum//fig"),
        ('"kiwi,plum"\n"plum,kiwi,fig"\n"kiwi,fig"\n', BASKETS, "item_separator=','", COMMAS, THREE),
        (
            "Size,Item 1,Item 2\n2,kiwi,plum\n1,fig,\n2,plum,kiwi\n",
            BASKETS,
            "ignore='1'",
            {"ignore": 1},
            PAIRS + "/fig",
        ),
        ("T1,kiwi,plum\nT2,fig\nT3,plum,kiwi\n", BASKETS, "tid='1'", {"tid": 1}, PAIRS + "/fig"),
        ("1/2/26,kiwi,plum\n1/2/26,fig\n2/2/26,plum,kiwi\n", BASKETS, "ignore='1'", {"ignore": 1}, PAIRS + "/fig"),
        (("a.dat", NUMBERED), {}, "tid='1'", {"tid": 1}, "/".join(["7 8", "7 9"] * 6)),
        (("a.dat", "2 7 8\n1 7\n" * 5), {}, "ignore='1'", {"ignore": 1}, "/".join(["7 8", "7"] * 5)),
        (
            "order,kiwi,plum\n0,TRUE,FALSE\n1,TRUE,TRUE\n2,FALSE,TRUE\n",
            ONEHOT,
            "tid='order'",
            {"tid": "order"},
            "kiwi/kiwi plum/plum",
        ),
        ("1,0\n1,1\n0,0\n", ONEHOT, "header=False", {"header": False}, "column1/column1 column2/"),
        (
            "p,x\np,y\ne,x\n",
            {"layout": "categorical"},
            "header=False",
            {"header": False},
            "column1=p column2=x/column1=p column2=y/column1=e column2=x",
        ),
        ("['kiwi', 'plum']\n['plum', 'kiwi']\n", BASKETS, "separator='tab'", {"separator": "tab", **COMMAS}, PAIRS),
        (
            "T1: kiwi, plum\nT2: plum, kiwi\n",
            BASKETS,
            "separator=':'",
            {"separator": ":", "tid": 1, "item": 2, "header": False, **COMMAS},
            PAIRS,
        ),
        (
            ("a.dat", "".join(f"{n} 7\n{n} 8\n" for n in range(1, 7))),
            {},
            "tid=1",
            {"tid": 1, "item": 2, "header": False},
            "/".join(["7 8"] * 6),
        ),
        ("kiwi,plum,fig\n1,1,0\n1,1,0\n", BASKETS | {"header": True}, "layout='onehot'", ONEHOT, PAIRS),
        (
            "goods,,,\nkiwi,,,\nfig,,,\nkiwi,plum,fig,lime\nplum,kiwi,,\n",
            {},
            r"(?s)'baskets'.*starts:\n  goods",
            BASKETS,
            "kiwi/fig/kiwi plum fig lime/plum kiwi",
        ),
        (",goods\n1,kiwi\n2,kiwi,plum\n3,plum,kiwi\n", {}, "'baskets'", BASKETS, "kiwi/" + PAIRS),
        ("7,kiwi\n7,plum\n8,kiwi\n8,plum\n", {"layout": "long"}, "header=False", {"header": False}, PAIRS),
        ("Waren\n" + "kiwi,plum\n" * 150, BASKETS, "header=True", {"header": True}, "/".join([PAIRS] * 75)),
        ("a,kiwi\nb,plum\n", {"tid": 1, "item": 2}, "header=False", {"header": False}, "kiwi/plum"),
        ("kiwi,plum,fig\nkiwi,NA,NA\n", BASKETS, r"excludes=\['NA'\]", {"excludes": ["NA"]}, "kiwi plum fig/kiwi"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_ambiguous_file_raises_input_error_whose_hint_yields_expected_baskets(
    tmp_path, content, options, error_hint, extra_options, baskets
):
    with pytest.raises(sqlmine.InputError, match=error_hint):
        mine_file(tmp_path, content, options)
    assert matches_baskets(mine_file(tmp_path, content, options | extra_options), baskets)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.arff", "% A shop\n@relation shop\n@attribute plum { t}\n@data\nt\n", "ARFF"),
        ("a.basket", "kiwi=2, plum\nkiwi, plum\nfig, kiwi=3\n", "Orange"),
        ("a.txt", "1 2 -1 3 -1 -2\n", "sequences"),
        ("a.txt", "1 2:9:4 5\n", "utilities"),
        ("a.dat", "1 3:1 7:1\n", "LIBSVM"),
        ("a.csv", "<!DOCTYPE html>\n<p>a, b\n", "HTML"),
        ("a.dat", "version https://git-lfs.github.com/spec/v1\nsize 7\n", "Git LFS"),
        ("a.json", '[{"tid": 1, "item": [{"sku": "a", "n": 2}]}]', "are records"),
    ],
)
def test_unsupported_format_raises_input_error_naming_format(tmp_path, name, content, message):
    with pytest.raises(sqlmine.InputError, match=message):
        mine_file(tmp_path, (name, content), {})


def test_table_with_printed_lists_requires_item_separator(db):
    cells = ["['kiwi', 'a, b']", '["a, b","kiwi"]', "{fig,kiwi}", "[]", "('fig',)", None]
    source = db.create_table(list(enumerate(cells)))
    with pytest.raises(sqlmine.InputError, match="item_separator=','"):
        db.mine_itemsets(source, min_count=1)
    with sqlmine.frequent_itemsets(source, db.con, min_count=1, **COMMAS) as result:
        assert get_itemset_counts(result) == count_frequent_itemsets(
            [["kiwi", "a, b"], ["kiwi", "a, b"], ["fig", "kiwi"], ["fig"]]
        )
        assert result.n_transactions == 6


def test_ambiguous_frame_raises_input_error_with_hint():
    frame = pd.read_csv(io.StringIO("order,goods\n1,\"['kiwi', 'plum']\"\n2,\"['plum', 'kiwi']\"\n3,\"['fig']\"\n"))
    with pytest.raises(sqlmine.InputError, match="item_separator=','"):
        sqlmine.frequent_itemsets(frame, **NAMES)
    assert matches_baskets(sqlmine.frequent_itemsets(frame, min_count=1, **NAMES, **COMMAS), PAIRS + "/fig")
    frame = pd.DataFrame({"order": [5, 6, 7], "kiwi": [1, 1, 0], "plum": [1, 1, 0]})
    with pytest.raises(sqlmine.InputError, match="ignore='order'"):
        sqlmine.frequent_itemsets(frame, **ONEHOT)
    assert matches_baskets(sqlmine.frequent_itemsets(frame, min_count=1, ignore="order"), PAIRS + "/")
    with pytest.raises(sqlmine.InputError, match="first basket was taken for a header"):
        sqlmine.frequent_itemsets(pd.read_csv(io.StringIO("kiwi,plum,fig\nplum,kiwi\n")), **BASKETS)
    saved = pd.read_csv(io.StringIO(frame[["kiwi", "plum"]].to_csv()))
    assert matches_baskets(sqlmine.frequent_itemsets(saved, min_count=1, **ONEHOT), PAIRS + "/")


def test_item_names_containing_separators_are_accepted():
    rng = random.Random(0)
    words = ["red", "heart", "mug", "large", "tea"]
    names = [separator.join(rng.sample(words, 3)) for separator in (", ", " ", "|", ",") for _ in range(9)]
    # Sorted by item, so that the first rows hold no basket twice.
    rows = sorted(flatten_baskets([rng.sample(names, 2) for _ in range(3000)]), key=lambda row: row[1])
    rows = [*{tid: (tid, item) for tid, item in rng.sample(rows, 300)}.values(), *rows]
    assert (
        sqlmine.frequent_itemsets(pa.table(list(zip(*rows, strict=True)), names=["tid", "item"])).n_transactions == 3000
    )
    single_item_baskets = [["Milk, whole"], ["Milk, skim"], ["Milk"], ["Tea, green"], ["milk chocolate"], ["hot milk"]]
    assert len(sqlmine.frequent_itemsets(single_item_baskets, min_count=1)) == 6
    lists = pd.DataFrame({"tid": [1, 2], "item": ["a|b", "b|a"]})
    assert len(sqlmine.frequent_itemsets(lists, min_count=1, layout="long")) == 2
