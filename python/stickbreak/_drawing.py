"""Any figure of a report, drawn with matplotlib from its layers."""

import math
from typing import Any

import pandas as pd
from matplotlib import pyplot, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

POINTS_PER_PIXEL = 0.75


def literal(text: str) -> str:
    """Keeps a user's names from being read as mathematics."""
    return text.replace("$", r"\$")


def draw_rows(axes: Axes, layer: dict[str, Any], rows: pd.DataFrame) -> Any:
    x, y, x2, y2 = (rows[layer[name]].to_numpy() for name in ("x", "y", "x2", "y2"))
    paint = {"color": layer["colour"], "alpha": layer["opacity"], "zorder": 2}
    size = layer["size"] * POINTS_PER_PIXEL
    stroke = {"linewidth": size, "linestyle": "--" if layer["dashed"] else "-"}
    match layer["mark"]:
        case "line":
            return axes.plot(x, y, **stroke, **paint)[0]
        case "band":
            return axes.fill_between(x, y, y2, linewidth=0, **paint)
        case "points":
            return axes.scatter(x, y, s=size**2, linewidths=0, **paint)
        case "bars":
            return axes.bar(x, y, width=layer["size"], **paint)
        case "intervals":
            xs, ys = (
                [end for ends in zip(*pair, strict=True) for end in (*ends, math.nan)] for pair in ((x, x2), (y, y2))
            )
            return axes.plot(xs, ys, **stroke, **paint)[0]
    raise ValueError(f"unknown mark {layer['mark']}")


def set_axes(axes: Axes, layout: dict[str, Any]) -> None:
    for side, axis, rule in (("x", axes.xaxis, axes.axvline), ("y", axes.yaxis, axes.axhline)):
        wanted = layout[side]
        if wanted["log"]:
            axes.set(**{f"{side}scale": "log"})
        elif names := wanted["names"]:
            axis.set_ticks(range(1, len(names) + 1), [literal(name) for name in names])
            axes.set(**{f"{side}lim": (0.4, len(names) + 0.6)})
        elif wanted["whole"]:
            axis.set_major_locator(ticker.MaxNLocator("auto", integer=True))
        if columns := wanted["columns"]:
            cells = [literal("   ".join(row)) for row in zip(*(column["cells"] for column in columns), strict=True)]
            beside = axes.secondary_yaxis("right")
            beside.set_ticks(range(1, len(cells) + 1), cells)
            beside.set_ylabel(literal("; ".join(column["heading"] for column in columns)))
        for value in wanted["rules"]:
            rule(value, color="grey", linewidth=0.6, zorder=1)


def draw(layout: dict[str, Any], data: pd.DataFrame) -> Figure:
    panels = list(data.groupby(layout["panel"], sort=False)) if layout["panel"] else [("", data)]
    across = math.ceil(math.sqrt(len(panels)))
    down = math.ceil(len(panels) / across)
    figure, grid = pyplot.subplots(
        down,
        across,
        sharex=not layout["x"]["free"],
        sharey=not layout["y"]["free"],
        squeeze=False,
        layout="constrained",
        figsize=(max(7, 2 * across), max(4.5, 1.7 * down, 1.5 + 0.17 * down * len(layout["y"]["names"]))),
    )
    legend: dict[str, Any] = {}
    for axes, (title, panel) in zip(grid.flat, panels, strict=False):
        for layer in layout["layers"]:
            rows = panel.dropna(subset=[layer[name] for name in ("x", "y", "x2", "y2")])
            for _, group in rows.groupby(layer["group"], sort=False) if layer["group"] else [("", rows)]:
                if len(group) and (drawn := draw_rows(axes, layer, group)) is not None and layer["label"]:
                    legend.setdefault(literal(layer["label"]), drawn)
        axes.set_title(literal(str(title)), fontsize="medium")
    for axes in grid.flat[: len(panels)]:
        set_axes(axes, layout)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    figure.suptitle(literal(layout["title"]))
    if len(panels) == 1:
        grid[0, 0].set(xlabel=literal(layout["x"]["label"]), ylabel=literal(layout["y"]["label"]))
    else:
        figure.supxlabel(literal(layout["x"]["label"]), fontsize="medium")
        figure.supylabel(literal(layout["y"]["label"]), fontsize="medium")
    if legend:
        figure.legend(legend.values(), legend.keys(), loc="outside right center", frameon=False)
    return figure
