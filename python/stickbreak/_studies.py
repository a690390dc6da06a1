"""Simulated data, and whole simulation studies."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from ._call import call, plain, shows_progress
from ._help import described
from ._result import Result
from ._types import ItemModel, Path

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client


@described(
    kind="A test (irt, the default) or a multisite trial (effects).",
    units="People or sites (default: 500 people, or 50 sites).",
    shape="The population: normal (the default), skewed, skewed-left, bimodal, trimodal, heavy-tailed, uniform, "
    'floor, ceiling, or "mixture:WEIGHT,MEAN,VARIANCE/...".',
    model="The item model (default: rasch).",
    items="The test's length (default: what the reliability needs, or 25).",
    categories="Categories of each item, in the ordinal models (default: 4).",
    reliability="The reliability to reach.",
    reliability_by="Its definition (default: error).",
    mean="A trial's mean effect (default: 0).",
    spread="The standard deviation of its effects (default: 0.25).",
    site_size="The mean number of people at a site (default: 80).",
    size_cv="The coefficient of variation of the sites' sizes (default: 0.5).",
    informativeness="The informativeness index to reach.",
)
def simulate(
    kind: Literal["irt", "effects"] | None = None,
    *,
    units: int | None = None,
    shape: str | None = None,
    model: ItemModel | None = None,
    items: int | None = None,
    categories: int | None = None,
    reliability: float | None = None,
    reliability_by: Literal["error", "information"] | None = None,
    mean: float | None = None,
    spread: float | None = None,
    site_size: float | None = None,
    size_cv: float | None = None,
    informativeness: float | None = None,
    seed: int | None = None,
    out: Path | None = None,
    force: bool = False,
) -> Result:
    """Simulates a test or a trial. The tables are `data`, `truth` and, for a test, `true_items`."""
    return Result(call("simulate", locals()))


@described(
    plan="A TOML file, or a dictionary of the same tables.",
    executor="A Dask client or any `concurrent.futures` executor, to run the fits (default: this process's threads).",
    out="A folder for the results. Finished fits are kept there, and are not run again.",
    shard='Run only one part, as in "2/8".',
    merge="Folders of the same study, from which to take finished fits.",
)
def study(
    plan: Path | Mapping[str, Any],
    *,
    executor: "Executor | Client | None" = None,
    out: Path | None = None,
    threads: int | None = None,
    shard: str | None = None,
    merge: Path | Iterable[Path] | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Runs a simulation study. The tables are `results`, `summary` and `ratios`, the same whatever runs the fits."""
    options = plain({"plan": plan, "out": out, "threads": threads, "shard": shard, "merge": merge, "force": force})
    if executor is not None:
        tasks = json.loads(call("study-tasks", options)["fields"])["tasks"]
        pool = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor  # type: ignore[no-untyped-call, unused-ignore]
        options["finished"] = share_out(tasks, pool, out, shows_progress(progress))
    return Result(call("study", options | {"progress": progress}))


def run_task(task: dict[str, Any]) -> Any:
    """One fit. It touches no file, so an engine may run it anywhere, and again."""
    return json.loads(call("study-task", {"task": task})["fields"])


def share_out(tasks: list[dict[str, Any]], executor: "Executor", out: Path | None, progress: bool) -> list[Any]:
    """Keeps each result in the folder as it arrives or, with no folder, returns them all."""
    from concurrent.futures import as_completed

    futures, finished = [], []
    try:
        for task in tasks:
            futures.append(executor.submit(run_task, task))
        for done, future in enumerate(as_completed(futures), 1):
            if out is None:
                finished.append(future.result())
            else:
                call("study-keep", {"out": out, "result": future.result()})
            if progress:
                print(f"\rfitting {done}/{len(tasks)}", end="\n" * (done == len(tasks)), file=sys.stderr, flush=True)
    finally:
        for future in futures:
            future.cancel()
    return finished
