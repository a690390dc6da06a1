"""What a command returns: text, fields, tables and figures."""

import html
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._types import Reply

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

SHOWN_TABLES = ("coefficients", "groups", "items", "units", "ratios", "data")
SHOWN_ROWS = 10


@dataclass(frozen=True, repr=False, eq=False)
class Figure:
    """One figure of a report: its `data`, and a `layout` whose layers name the columns to draw."""

    layout: dict[str, Any]
    data: "pd.DataFrame"

    def __repr__(self) -> str:
        return f"{self.layout['title']}. {self.layout['caption']}"

    def plot(self) -> "matplotlib.figure.Figure":
        """Draws it with matplotlib."""
        from ._drawing import draw

        return draw(self.layout, self.data)


class Result:
    """The result of a command. Each of its `tables`, and each field of its JSON, is an attribute."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self.__dict__.update(json.loads(reply["fields"]) or {})

    def __getattr__(self, name: str) -> Any:
        # Pickle looks for its hooks before there is a reply.
        tables = self.__dict__.get("_reply", {}).get("tables", {})
        if name not in tables:
            raise AttributeError(f"this result has no {name}; its tables are: {', '.join(tables)}")
        from ._frames import frame, with_identifiers

        return self.__dict__.setdefault(name, with_identifiers(frame(tables[name]), self._reply.get("ids")))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._reply["tables"]})

    def __repr__(self) -> str:
        return self._reply["text"]

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Every table, by name."""
        return {name: getattr(self, name) for name in self._reply["tables"]}

    def _with_page(self) -> Reply:
        return self._reply

    @property
    def html(self) -> str | None:
        """The report, as one offline page. Fits, priors and studies have one."""
        return self._with_page()["html"]

    def _repr_html_(self) -> str:
        """The summary and the main tables, which any viewer shows; and the report, folded away."""
        parts = [f'<pre style="white-space:pre-wrap">{html.escape(repr(self))}</pre>']
        for name in (name for name in SHOWN_TABLES if name in self._reply["tables"]):
            table = getattr(self, name).to_html(index=False, max_rows=SHOWN_ROWS, float_format="{:.4g}".format)
            parts.append(f"<details open><summary><code>{name}</code></summary>{table}</details>")
        if self.html:
            # In a frame, the page's styles and the notebook's leave each other alone.
            style = "width:100%;height:40em;border:0;background:white"
            page = f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'
            parts.append(f"<details><summary>The report, with its figures</summary>{page}</details>")
        return "\n".join(parts)

    @property
    def figures(self) -> dict[str, Figure]:
        """The report's figures, by name."""
        from ._frames import frame

        figures = (Figure(json.loads(layout), frame(data)) for layout, data in self._with_page()["figures"])
        return {figure.layout["name"]: figure for figure in figures}

    def plot(self, name: str | None = None) -> "matplotlib.figure.Figure":
        """Draws one of the `figures` with matplotlib (default: the first)."""
        figures = self.figures
        name = next(iter(figures), None) if name is None else name
        if name not in figures:
            raise ValueError(f"there is no figure named {name}; the figures are: {', '.join(figures) or 'none'}")
        return figures[name].plot()
