"""Times one default Rasch fit through the command line, Python and R.

    python bench/interfaces.py path/to/stickbreak [--people 500 100000] [--repeats 5]

This Python, and the Rscript on the PATH, need release builds of the packages. The command is timed as a whole process.
A function is timed from its call to its return, with the data frame and the libraries loaded: once as it is usually
called, and once writing the run folder too. The figures are medians over seeds, of user + system seconds.
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

import stickbreak


def command_line(program, data, out, seed):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = spent()
    subprocess.run([program, "irt", data, f"--seed={seed}", "--out", out, "--force"], check=True, capture_output=True)
    return spent() - start


def python(data, out, seed):
    frame = pd.read_csv(data)
    start = time.process_time()
    assert len(stickbreak.irt(frame, seed=seed, out=out, force=True).units) == len(frame)
    return time.process_time() - start


def r(data, out, seed):
    code = """
    library(stickbreak); given <- commandArgs(TRUE); frame <- read.csv(given[1])
    out <- if (given[2] != "-") given[2]
    cat(sum(system.time(sb_irt(frame, seed = as.integer(given[3]), out = out, force = TRUE))[1:2]))
    """
    command = ["Rscript", "-e", code, data, out or "-", str(seed)]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--people", type=int, nargs="+", default=[500, 100_000])
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    print("| People | Interface | CPU seconds | Over the command line |\n|---|---|---|---|")
    for people in arguments.people:
        with tempfile.TemporaryDirectory() as folder:
            stickbreak.simulate(units=people, items=25, shape="bimodal", seed=1, out=folder)
            data, out = Path(folder, "data.csv"), Path(folder, "run")
            rounds = [
                {
                    "command line": command_line(arguments.program, data, out, seed),
                    "Python": python(data, None, seed),
                    "R": r(data, None, seed),
                    "Python, with `out`": python(data, out, seed),
                    "R, with `out`": r(data, out, seed),
                }
                for seed in range(arguments.repeats)
            ]
        for name in rounds[0]:
            seconds = statistics.median(times[name] for times in rounds)
            ratio = statistics.median(times[name] / times["command line"] for times in rounds)
            print(f"| {people:,} | {name} | {seconds:.3f} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
