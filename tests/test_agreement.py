"""The command line, R and Python are one program."""

import functools
import inspect
import re
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import stickbreak

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.filterwarnings("ignore::stickbreak.StickbreakWarning")


def cli(*arguments, statuses=(0, 3)):
    done = subprocess.run(["stickbreak", *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    assert done.returncode in statuses
    return done.stdout


def r(code):
    command = ["Rscript", "-e", f"library(stickbreak); {code}"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize(
    ("command", "file", "options"),
    [
        ("irt", "lsat7.csv", {}),
        ("irt", "bimodal_simulated.csv", {"model": "2pl", "clusters": 4}),
        ("irt", "ratings_simulated.csv", {"model": "grm", "reverse": "s2"}),
        ("effects", "eight_schools.csv", {}),
        ("density", "eight_schools.csv", {"column": "estimate"}),
    ],
)
def test_the_same_seed_gives_the_same_draws_and_folders_open_everywhere(command, file, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file, options = ROOT / "examples" / file, options | {"seed": 7, "chains": 2, "draws": 40}
    cli(command, file, "--out", "cli", *(f"--{name}={value}" for name, value in options.items()))
    fit = getattr(stickbreak, command)(pd.read_csv(file), **options)
    fit.save("python")
    in_r = ", ".join(f"{name} = {value!r}" for name, value in options.items())
    r(
        f"fit <- sb_{command}(read.csv('{file}'), {in_r}); sb_save(fit, 'r');"
        "for (other in c('cli', 'python')) stopifnot(identical(sb_load(other)$draws, fit$draws));"
        "stopifnot(identical(sb_load('python')$units, fit$units))"
    )
    for other in ("r", "python"):
        for table in ("draws.csv", "units.csv", "summary.csv"):
            assert Path(other, table).read_bytes() == Path("cli", table).read_bytes()
        assert "seed 7" in cli("summary", other)
    for other in ("r", "cli"):
        pd.testing.assert_frame_equal(stickbreak.load(other).draws, fit.draws, check_exact=True)


def test_every_command_is_a_function_and_every_flag_an_argument():
    commands = set(re.findall(r"^  ([a-z]+)  ", cli("-h"), re.MULTILINE)) - {"help", "law", "compare"}
    assert {"irt", "effects", "study"} <= commands
    listing = "for (f in ls('package:stickbreak')) cat(f, names(formals(f)), '\\n')"
    in_r = {words[0]: set(words[1:]) for words in map(str.split, r(listing).splitlines())}
    for command in commands:
        flags = {flag.replace("-", "_") for flag in re.findall(r"^ +--([a-z-]+)", cli(command, "--help"), re.MULTILINE)}
        flags -= {"json", "figures"}
        assert flags
        assert flags <= {name.rstrip("_") for name in inspect.signature(getattr(stickbreak, command)).parameters}
        assert flags <= in_r[f"sb_{command}"]


def test_ctrl_c_in_r_leaves_a_run_that_python_finishes(tmp_path):
    fit = f"sb_irt('{ROOT}/examples/lsat7.csv', '2pl', draws = 5e4, seed = 1, out = 'run', progress = TRUE)"
    command = ["Rscript", "-e", f"library(stickbreak); tryCatch({fit}, interrupt = function(e) cat('stopped'))"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A job in the background inherits a Ctrl-C that is ignored.
    listen = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=listen, **pipes) as child:
        assert "sampling" in child.stderr.read(10)
        child.send_signal(signal.SIGINT)
        assert child.communicate()[0] == "stopped"
    stopped = stickbreak.load(tmp_path / "run")
    assert not stopped.finished
    assert stickbreak.resume(stopped, draws=stopped.draws_per_chain + 500).finished


def test_the_versions_agree():
    assert r("cat(format(packageVersion('stickbreak')))") == stickbreak.__version__
