"""Every form of a table gives the draws of its plainest form."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import stickbreak

pytestmark = pytest.mark.filterwarnings("ignore::stickbreak.StickbreakWarning")
QUICK = {"seed": 3, "chains": 1, "draws": 10}
LABELS = ["never", "seldom", "at times", "often", "always"]


def draws(data, **options):
    return stickbreak.irt(data, **QUICK, **options).draws.to_numpy().tolist()


@pytest.fixture(scope="module")
def matrix(answers):
    return answers.drop(columns="id").to_numpy()


@pytest.mark.parametrize(
    "convert",
    [
        *(lambda x, kind=kind: x.astype(kind) for kind in ("?", "i1", "u8", "f2", "f4", ">f8", "g", "O", "U1", "S1")),
        np.asfortranarray,
        lambda x: np.repeat(x.astype(float), 2, axis=0)[::2],
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        np.ndarray.tolist,
        lambda x: np.rec.fromarrays(x.T),
        pd.DataFrame,
        lambda x: pd.DataFrame(x).astype("category"),
        pl.DataFrame,
        lambda x: pl.DataFrame(x == 1),
    ],
)
def test_types_and_strides(matrix, convert):
    assert draws(convert(matrix)) == draws(matrix)


def test_missing_answers(matrix):
    is_missing = np.random.default_rng(1).random(matrix.shape) < 0.1
    gappy = np.where(is_missing, np.nan, matrix)
    expected = draws(gappy)
    assert expected != draws(matrix)
    assert draws(np.ma.array(matrix, mask=is_missing)) == expected
    assert draws(np.where(is_missing, -9, matrix), missing=np.float64(-9)) == expected
    for kind in ("Int8", "boolean", "Float64", "category", object):
        assert draws(pd.DataFrame(gappy).astype(kind)) == expected
    for kind in (pl.Int8, pl.Boolean, pl.Float32):
        assert draws(pl.DataFrame(gappy).fill_nan(None).cast(kind)) == expected


def test_identifiers(answers, matrix):
    def ids(data, **options):
        return stickbreak.irt(data, **QUICK, **options).units["id"].astype(str).tolist()

    indexed = answers.set_index("id").rename_axis("pupil code")
    assert ids(answers) == ids(indexed) == ids(indexed, id="pupil code") == answers["id"].tolist()
    long = 2**60 + np.arange(len(matrix))
    assert ids(answers.assign(id=long)) == [str(number) for number in long]


def test_ordered_categories_give_their_order(examples):
    ratings = pd.read_csv(examples / "ratings_simulated.csv", index_col="id").iloc[:100, :4]
    worded = ratings.map(lambda code: LABELS[code - 1]).astype(pd.CategoricalDtype(LABELS, ordered=True))
    expected = draws(ratings, model="pcm")
    assert draws(worded, model="pcm") == expected
    assert draws(pl.DataFrame(worded.to_dict("list")).cast(pl.Enum(LABELS)), model="pcm") == expected
    schooling = pd.Categorical(["low", "high"] * 50, ["low", "high"], ordered=True)
    assert draws(ratings.assign(schooling=schooling), model="pcm", exclude="school*") == expected
    with pytest.raises(ValueError, match="ordered levels of"):
        draws(worded.assign(schooling=schooling), model="pcm")


def test_keys_and_anchors(answers, fit):
    scored = answers.set_index("id")
    right = dict(zip(scored.columns, "ABCDABCD", strict=True))
    raw = scored.apply(lambda item: item.map({1: right[item.name], 0: "E"}))
    backwards = dict(reversed(right.items()))
    for key in (list(right.values()), backwards, pd.Series(backwards), pd.DataFrame([right])):
        assert draws(raw, key=key) == draws(scored)
    anchored = stickbreak.irt(answers, anchor=fit.items.iloc[:3], **QUICK)
    assert anchored.items["difficulty"][:3].tolist() == pytest.approx(fit.items["difficulty"][:3].tolist())


def test_effects_and_values(examples):
    file = examples / "eight_schools.csv"
    schools = pd.read_csv(file)
    expected = stickbreak.effects(file, **QUICK).draws
    assert stickbreak.effects({"yi": schools["estimate"], "vi": schools["se"] ** 2}, **QUICK).draws.equals(expected)
    expected = stickbreak.density(file, column="estimate", **QUICK).draws
    for values in (schools["estimate"], schools["estimate"].tolist(), pl.Series(schools["estimate"].tolist())):
        assert stickbreak.density(values, **QUICK).draws.equals(expected)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"modle": "2pl"}, TypeError, "modle"),
        ({"model": "4pl"}, ValueError, 'model= has "4pl".*rasch'),
        ({"weight": "TOTWGT"}, ValueError, "as sampling_weights="),
        ({"chains": 1.5}, ValueError, "chains= is wrong"),
        ({"alpha": float("nan")}, ValueError, "alpha= is wrong"),
        ({"id": [1], "frequency": [1]}, ValueError, "(id|frequency)= is wrong"),
        ({"force": "no"}, ValueError, "force= is wrong"),
        ({"chains": 0}, ValueError, "chains= must be"),
        ({"slope_prior": (0, 1)}, ValueError, 'slope_prior= needs model="2pl"'),
        ({"prior": (1, 1), "alpha_prior": (1, 1)}, ValueError, "not both"),
    ],
)
def test_wrong_arguments_are_named(matrix, options, error, message):
    with pytest.raises(error, match=message):
        stickbreak.irt(matrix, **options)


@pytest.mark.parametrize("data", [None, 3, [], np.zeros((0, 3)), np.zeros((2, 2, 2)), np.eye(3) * 1j, "no.csv", {}])
def test_wrong_data_are_refused(data):
    with pytest.raises((TypeError, ValueError)):
        stickbreak.irt(data)


def test_frames_of_other_libraries_keep_their_names(answers):
    import dask.dataframe
    import pyarrow

    class Stream:
        def __init__(self, table):
            self.reader = table.to_reader()

        def __arrow_c_stream__(self, requested_schema=None):
            return self.reader.__arrow_c_stream__(requested_schema)

    class Closed:
        columns = ("female", "q01")

        def __array__(self, *_, **__):
            return np.eye(2)

    frame = answers.assign(female=np.arange(len(answers)) % 2)
    table = pyarrow.Table.from_pandas(frame)
    others = [table, table.to_batches()[0], Stream(table), dask.dataframe.from_pandas(frame, npartitions=3)]
    for other in [*others, pl.from_pandas(frame).lazy(), frame.to_dict("records")]:
        fit = stickbreak.irt(other, exclude="female", **QUICK)
        assert fit.items["item"].tolist() == answers.columns[1:].tolist()
        assert fit.draws.to_numpy().tolist() == draws(answers)
    with pytest.raises(TypeError, match="make it a pandas frame"):
        stickbreak.irt(Closed())


@pytest.mark.parametrize("kind", ["int32", "uint64", "Int64", "float64", "str", "category", "datetime64[s]"])
def test_identifiers_come_back_in_their_own_type(answers, kind):
    frame = answers.assign(id=pd.Series(np.arange(len(answers))[::-1] + 1000).astype(kind))
    fit = stickbreak.irt(frame, **QUICK)
    for units in (fit.units, stickbreak.summary(fit, cut=1).units, stickbreak.score(fit, frame)):
        pd.testing.assert_series_equal(units["id"], frame["id"])
    assert len(frame.merge(fit.units, on="id")) == len(frame)


def test_identifiers_from_files_and_after_gaps(tmp_path):
    sites = pd.DataFrame({"site": [30, 10, 20, 40], "yi": [0.1, np.nan, 0.3, -0.2], "vi": 0.1})
    assert stickbreak.effects(sites, **QUICK).units["id"].tolist() == [30, 20, 40]
    for ids in ([30, 10, 20, 40], ["030", "10", "20", "40"]):
        sites.assign(site=ids).to_csv(tmp_path / "sites.csv", index=False)
        assert stickbreak.effects(tmp_path / "sites.csv", **QUICK).units["id"].tolist() == [ids[0], *ids[2:]]


def test_columns_by_position_and_as_values(answers, examples):
    def effects(data, **options):
        return stickbreak.effects(data, **QUICK, **options).draws.to_numpy().tolist()

    schools = pd.read_csv(examples / "eight_schools.csv")
    odd = schools.set_axis(["a", "b", "c"], axis="columns")
    expected = effects(schools)
    assert effects(odd, estimate=1, se=-1) == expected
    assert effects(odd, estimate="b ~ 1", vi=odd["c"][::-1] ** 2) == expected
    assert effects(odd["b"].to_numpy(), vi=list(odd["c"] ** 2)) == expected
    assert effects([3, 9, 14], trials=[20, 30, 25]) == effects({"xi": [3, 9, 14], "ni": [20, 30, 25]})
    with pytest.raises(ValueError, match="se= is wrong: it has 2 values"):
        effects(odd, estimate="b", se=[1, 2])
    with pytest.raises(ValueError, match="another index"):
        effects(odd, estimate="b", se=odd["c"].set_axis(range(1, 9)))
    expected = draws(answers.iloc[:, :5])
    for items in (range(1, 5), slice(1, 5), slice("q01", "q04")):
        assert draws(answers, items=items) == expected
    long = answers.set_axis(["id", *range(1, 9)], axis="columns").melt("id", var_name="item")
    assert draws(long, items=[1, 2, 3, 4]) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": [1]}, "expected a whole number, 0 or more, not a list"),
        ({"design": {"model": "4pl"}}, "expected one of rasch, 2pl"),
        ({"priors": {"a": {"population": 3}}}, "population in the plan's prior a is wrong: expected a name, not 3"),
        ({"replicates": 2}, "no setting named replicates"),
    ],
)
def test_a_wrong_plan_is_explained_in_plain_words(change, message):
    with pytest.raises(ValueError, match=message):
        stickbreak.study({"seed": 1, "replications": 1, "design": {}, "priors": {"a": {}}} | change)


def test_a_hint_is_code_that_mends_the_call(examples):
    ratings = pd.read_csv(examples / "ratings_simulated.csv").iloc[:100, :4]
    with pytest.raises(ValueError, match="ordered categories") as refusal:
        stickbreak.irt(ratings, **QUICK)
    hint = re.search(r'add (\w+="\w+")', str(refusal.value))[1]
    assert draws(ratings, **eval(f"dict({hint})")) == draws(ratings, model="pcm")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"draws": [1, 2]}, "draws= is wrong: it takes a whole number, 0 or more, not a list of 2"),
        ({"population": "t"}, 'population= is wrong: it takes one of "dpm"'),
        ({"force": "yes"}, "force= is wrong: it takes true or false"),
    ],
)
def test_a_wrong_type_is_explained(answers, options, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        stickbreak.irt(answers, **options)


def test_positions_count_from_zero_or_are_refused(answers, examples):
    assert draws(answers.set_index("id"), reverse=1) == draws(answers, reverse="q02")
    with pytest.raises(ValueError, match='positions such as "@1"'):
        stickbreak.effects(examples / "eight_schools.csv", se=2)


def test_several_columns_make_one_identifier(answers):
    pupils = answers.drop(columns="id").assign(school=["a", "b"] * 75, seat=np.arange(150) // 2)
    assert stickbreak.irt(pupils, id=["school", "seat"], **QUICK).units["id"].tolist()[:3] == ["a/0", "b/0", "a/1"]
