from collections.abc import Iterable, Sequence

from ._types import InputColumn, Reply

__version__: str

def call(
    request: str,
    frames: Sequence[tuple[str, Iterable[InputColumn]]],
    runs: Sequence[tuple[str, bytes]],
    points: Sequence[float],
    wants_page: bool,
    shows_progress: bool,
) -> Reply: ...
def command_line(arguments: Sequence[str]) -> int: ...
