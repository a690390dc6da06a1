"""Every form of a table gives the draws of its plainest form."""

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
        ({"model": "4pl"}, ValueError, "model= is wrong.*rasch"),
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
