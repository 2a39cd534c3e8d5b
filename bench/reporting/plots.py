"""Plots of speed-up against size."""

import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from reporting.markdown import short_count
from reporting.results import Run, SpeedRow

# These stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"


@dataclass(frozen=True)
class Curve:
    """Where several rows have one size, the curve takes the lowest speed-up."""

    label: str
    rows: Sequence[SpeedRow]
    colour: str
    dashed: bool = False


def _panel(axes: Axes, curves: Sequence[Curve], speedup: Callable[[SpeedRow], float | None]) -> None:
    axes.axhline(1, color="black", linewidth=0.8)
    for curve in curves:
        by_size: defaultdict[int, list[float]] = defaultdict(list)
        for row in curve.rows:
            if (value := speedup(row)) is not None:
                by_size[row.size].append(value)
        if sizes := sorted(by_size):
            lowest = [min(by_size[size]) for size in sizes]
            style = "o--" if curve.dashed else "o-"
            axes.plot(sizes, lowest, style, color=curve.colour, label=curve.label, markersize=3, linewidth=1.4)
    axes.set_xscale("log")
    axes.tick_params(labelleft=True)
    axes.minorticks_off()
    axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: short_count(size)))
    axes.yaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:g}×")
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)


def _figure(title: str, unit: str, curves: Sequence[Curve]) -> Figure:
    figure = Figure(figsize=(9.5, 3.8), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    left, right = figure.subplots(1, 2, sharey=True)
    _panel(left, curves, lambda row: row.speedup)
    _panel(right, curves, lambda row: row.speedup_over_par)
    left.set(title="Over the best of Thrust and CUB", xlabel=unit, ylabel="Speed-up", ylim=(0, None))
    right.set(title="Over thrust::cuda::par", xlabel=unit)
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=len(curves), frameon=False)
    return figure


def jobs(run: Run) -> Figure:
    """One panel for each way, so that the slowest job shows beside the mean."""
    titles = {
        "everywhere": "The flag alone,\nover plain Thrust",
        "vector": "pprim::par and pprim::vector,\nover plain Thrust",
        "buffer": "par_nosync and pprim::buffer,\nover Thrust at its best",
    }
    figure = Figure(figsize=(9.5, 3.8), layout="constrained")
    figure.suptitle(f"Five whole jobs on {run.card.partition(',')[0]}", fontweight="bold")
    for axes, (way, title) in zip(figure.subplots(1, len(titles)), titles.items(), strict=True):
        curves = [
            Curve("Geometric mean", run.by_size(f"jobs/{way}/mean"), BLUE),
            Curve("Job with the least gain", run.under(f"jobs/{way}/"), ORANGE, dashed=True),
        ]
        _panel(axes, curves, lambda row: row.speedup)
        axes.set(title=title, xlabel="Items", ylim=(0, None))
    figure.axes[0].set(ylabel="Speed-up")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def scan(run: Run) -> Figure:
    curves = [
        Curve("32-bit sum", run.by_size("scan/u32"), BLUE),
        Curve("64-bit sum", run.by_size("scan/u64"), ORANGE),
        Curve("By key, short runs", run.by_size("scan/by_key_short"), GREEN),
        Curve("16-byte struct", run.by_size("scan/struct16"), PURPLE),
    ]
    return _figure(f"Scan on {run.card.partition(',')[0]}", "Items", curves)


def sort(run: Run) -> Figure:
    curves = []
    for key_bits, colour in ((32, BLUE), (64, ORANGE)):
        rows = run.under(f"sort/{key_bits}/")
        shapes_at: defaultdict[int, int] = defaultdict(int)
        for row in rows:
            shapes_at[row.size] += 1
        # The worst of a few shapes would flatter, so only sizes with most of them count.
        shaped = [row for row in rows if shapes_at[row.size] > max(1, max(shapes_at.values()) / 2)]
        curves += [
            Curve(f"{key_bits}-bit keys, uniform", run.by_size(f"sort/{key_bits}/uniform"), colour),
            Curve(f"{key_bits}-bit keys, worst shape", shaped, colour, dashed=True),
        ]
    return _figure(f"Sort by key on {run.card.partition(',')[0]}", "Pairs", curves)


def svg(figure: Figure) -> bytes:
    """The same figure gives the same bytes, so an unchanged plot makes no diff."""
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "pprim"}):
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return image.getvalue()
