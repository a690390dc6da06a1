"""What the generated functions call, by what they return."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._fit import Fit, call_on_fit
from ._priors import Prior
from ._result import Result
from ._types import Roles

if TYPE_CHECKING:
    import pandas as pd


def run_fit(command: str, arguments: Mapping[str, Any], roles: Roles) -> Fit:
    return Fit(call_on_fit(command, arguments, roles, wants_page=True))


def run_prior(command: str, arguments: Mapping[str, Any], roles: Roles) -> Prior:
    return Prior(command, arguments)


def run_result(command: str, arguments: Mapping[str, Any], roles: Roles) -> Result:
    return Result(call_on_fit(command, arguments, roles))


def run_scores(command: str, arguments: Mapping[str, Any], roles: Roles) -> "pd.DataFrame":
    return run_result(command, arguments, roles).tables["units"]


def run_report(command: str, arguments: Mapping[str, Any], roles: Roles) -> None:
    if arguments["out"] is None and arguments["figures"] is None:
        raise ValueError("give out=, figures= or both")
    call_on_fit(command, arguments, roles)
