"""Simulation studies, whose fits an executor may share out."""

import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._call import call, plain, shows_progress
from ._result import Result
from ._types import Path, Roles

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client


def run_study(command: str, arguments: Mapping[str, Any], roles: Roles) -> Result:
    executor: Executor | Client | None = arguments["executor"]
    out, progress = arguments["out"], arguments["progress"]
    options = plain({name: value for name, value in arguments.items() if name not in ("executor", "progress")})
    if executor is not None:
        tasks = json.loads(call("study-tasks", options)["fields"])["tasks"]
        pool = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor  # type: ignore[no-untyped-call, unused-ignore]
        options["finished"] = share_out(tasks, pool, out, shows_progress(progress))
    return Result(call(command, options | {"progress": progress}))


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
