"""Dirichlet-process mixtures for tests, trials and samples.

`elicit` turns a belief about clusters into a prior. `irt`, `effects`, `mixed` and `density` return a `Fit`, whose
tables are pandas data frames. An argument left at None takes the default that its description gives.

A wrong request or table raises ValueError, and any other failure RuntimeError. Cautions, such as chains that have not
converged, are StickbreakWarnings.
"""

from . import _commands
from ._call import StickbreakWarning
from ._commands import *  # noqa: F403
from ._core import __version__
from ._fit import Fit
from ._priors import Law, Prior
from ._result import Figure, Result
from ._runs import compare, load

__all__ = ["Figure", "Fit", "Law", "Prior", "Result", "StickbreakWarning", "__version__", "compare", "load"]
__all__ += _commands.__all__
