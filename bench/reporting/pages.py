"""The generated parts of docs/performance.md and README.md."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

from reporting.markdown import amount, count, duration, ratio, short_count, table, target
from reporting.results import MemoryRow, Run, SpeedRow

MOST_GRID_COLUMNS = 9

SHAPES = {
    "below_2p20": "Uniform below 2^20",
    "cells": "Cell numbers, eight items to a cell",
    "morton": "Morton codes of a sphere",
    "normal": "Normally distributed floats",
    "two_fields": "Two small ids in one key",
    "zipf": "Zipf-distributed ids",
    "zipf_hashed": "The same, hashed",
    "distinct_16": "16 distinct keys",
    "and_of_4": "The AND of four random words",
    "clustered": "300 narrow clusters",
    "marked": "Cell numbers, with 5% marks of all ones",
    "text": "Lower-case letters, some frequent",
    "sorted": "Sorted already",
    "displaced": "Sorted, with 1% displaced",
    "reversed": "Sorted in reverse",
    "strays": "Four keys, and one stray in 64",
    "rare_strays": "One key, and one stray in 650",
    "equal_but_one": "Hostile: all equal but one",
    "giant_bucket": "Hostile: 90% share their high half",
    "top_outlier": "Hostile: one has a high bit",
    "periodic": "Hostile: misleads an even sample",
    "any_width": "Hostile: random leading zeros",
}

HEADLINES = {
    "scan/u32/1000000": "Scan 1 million 32-bit items",
    "scan/u32/250000000": "Scan 250 million",
    "sort/32/uniform/60000": "Sort 60,000 pairs, uniform 32-bit keys",
    "sort/32/uniform/1000000": "Sort 1 million",
    "sort/32/uniform/250000000": "Sort 250 million",
    "sort/32/zipf/1000000": "Sort 1 million, skewed (Zipf) 32-bit keys",
    "sort/32/zipf/250000000": "Sort 250 million, skewed (Zipf) 32-bit keys",
    "sort/64/uniform/250000000": "Sort 250 million, uniform 64-bit keys",
    "fields/matrix/1000000": "Sort 1 million by (row, column)",
    "many/streams/1024": "Sort and scan 1,024 small arrays on 16 streams",
}


# The ways to run a whole job, by what each asks of the user.
JOB_WAYS = {
    "everywhere": "The flag alone",
    "vector": "`pprim::par` and `pprim::vector`",
    "buffer": "`pprim::par_nosync` and `pprim::buffer`",
}


def _judged(text: str, row: SpeedRow | MemoryRow) -> str:
    return text if row.met else f"**{text}**"


def _speedup(row: SpeedRow) -> str:
    return _judged(ratio(row.speedup), row)


def _summary(run: Run) -> str:
    lines = []
    for group in dict.fromkeys(row.group for row in run.rows):
        speeds = run.under(f"{group}/")
        judged: list[SpeedRow | MemoryRow] = [*speeds, *(row for row in run.memory_rows if row.group == group)]
        speedups = [row.speedup for row in speeds if row.has_rival]
        spread = [ratio(pick(speedups)) if speedups else "" for pick in (min, median, max)]
        total = sum(row.group == group for row in run.rows)
        lines.append([f"`{group}/`", f"{sum(row.met for row in judged)} of {total}", *spread])
    return table(["Rows", "Targets met", "Lowest speed-up", "Median", "Highest"], lines)


def _by_size(run: Run, series: str, unit: str, *, with_copy: bool = False) -> str:
    def cells(row: SpeedRow) -> list[str]:
        times = [duration(row.time), duration(row.peer_time)]
        of_copy = [ratio(row.copy_fraction)] if with_copy else []
        return [count(row.size), *times, _speedup(row), *of_copy, target(row.target), ratio(row.speedup_over_par)]

    headings = [unit, "pprim", "Peer", "Speed-up", *(["Of copy"] if with_copy else []), "Target", "Over `par`"]
    return table(headings, map(cells, run.by_size(series)), text_columns=0)


def _grid_sizes(rows: Sequence[SpeedRow]) -> list[int]:
    """A full sweep has more sizes than a table has room for, so it is thinned: first by the sizes that few rows
    have, and then evenly."""
    counts = Counter(row.size for row in rows)
    sizes = sorted(counts)
    if len(sizes) > MOST_GRID_COLUMNS:
        sizes = [size for size in sizes if 2 * counts[size] >= max(counts.values())]
    if len(sizes) <= MOST_GRID_COLUMNS:
        return sizes
    return [sizes[column * (len(sizes) - 1) // (MOST_GRID_COLUMNS - 1)] for column in range(MOST_GRID_COLUMNS)]


def _grid(rows: Sequence[SpeedRow]) -> str:
    sizes = _grid_sizes(rows)
    cells = {(row.series, row.size): _speedup(row) for row in rows}
    lines = (
        [f"`{series}`", *(cells.get((series, size), "") for size in sizes)]
        for series in dict.fromkeys(row.series for row in rows)
    )
    return table(["Rows", *map(short_count, sizes)], lines)


def _shape_grid(run: Run, key_bits: int) -> str:
    prefix = f"sort/{key_bits}/"
    rows = [row for row in run.under(prefix) if row.series != f"{prefix}uniform"]
    sizes = _grid_sizes(rows)
    cells = {(row.series, row.size): _speedup(row) for row in rows}
    lines = (
        [f"`{shape}`", SHAPES.get(shape, ""), *(cells.get((prefix + shape, size), "") for size in sizes)]
        for shape in dict.fromkeys(row.series.removeprefix(prefix) for row in rows)
    )
    return table(["Shape", "Keys", *map(short_count, sizes)], lines, text_columns=2)


def _listing(rows: Sequence[SpeedRow], ours: str = "pprim", peer: str = "Peer") -> str:
    lines = (
        [f"`{row.name}`", duration(row.time), duration(row.peer_time), _speedup(row), duration(row.allowed)]
        for row in rows
    )
    return table(["Row", ours, peer, "Speed-up", "The target allows"], lines)


def _memory(rows: Sequence[MemoryRow]) -> str:
    lines = ([f"`{row.name}`", _judged(amount(row.used), row), amount(row.allowed)] for row in rows)
    return table(["Row", "Measured", "The target allows"], lines)


def _job_means(run: Run) -> str:
    means = {way: run.by_size(f"jobs/{way}/mean") for way in JOB_WAYS}
    sizes = _grid_sizes(means["buffer"])

    def line(way: str, peer: str, peer_text: str) -> list[str]:
        speedups = {row.size: f"{row.peers[peer] / row.time:.2f}×" for row in means[way] if peer in row.peers}
        return [JOB_WAYS[way], peer_text, *(speedups.get(size, "") for size in sizes)]

    lines = [line(way, "thrust_par", "Plain Thrust") for way in JOB_WAYS]
    lines.append(line("buffer", "thrust_arena", "Thrust at its best"))
    return table(["With", "Against", *(f"{short_count(size)} items" for size in sizes)], lines, text_columns=2)


def _shortfalls(run: Run) -> list[str]:
    def cells(row: SpeedRow) -> list[str]:
        excess = "" if row.met else f"{row.time / row.allowed - 1:.1%}"
        times = [duration(row.time), duration(row.peer_time)]
        return [f"`{row.name}`", *times, _speedup(row), target(row.target), excess]

    def section(title: str, rows: Sequence[SpeedRow]) -> list[str]:
        headings = ["Row", "pprim", "Peer", "Speed-up", "Target", "Time over target"]
        return [f"### {title}", table(headings, map(cells, rows)) if rows else "None."]

    parts = [
        *section("Slower than Thrust or CUB", [row for row in run.speed_rows if row.loses]),
        *section("Other missed speed targets", [row for row in run.speed_rows if not (row.met or row.loses)]),
    ]
    if too_large := [row for row in run.memory_rows if not row.met]:
        parts += ["### Missed memory targets", _memory(too_large)]
    if run.unmeasured_rows:
        lines = ([f"`{row.name}`", row.reason] for row in run.unmeasured_rows)
        parts += ["### Failed or skipped", table(["Row", "Cause"], lines, text_columns=2)]
    return parts


def performance(run: Run) -> str:
    other_sorts = [row for row in run.under("sort/") if not row.name.startswith(("sort/32/", "sort/64/"))]
    parts = [
        "## Summary",
        f"- Card: {run.card}\n- Code: {run.code_path}\n- Copy: {run.copy_rate:,.0f} GB/s, read and written",
        _summary(run),
        "## Whole jobs",
        "![Speed-up of whole jobs against their size](images/jobs.svg)",
        "The [five jobs](../bench/README.md#whole-jobs), by the number of items. `buffer` is held against Thrust with "
        "all its arrays and temporaries in an arena, and the others against plain Thrust.",
        _grid(run.under("jobs/")),
        "The host's time for making and destroying a warm `pprim::buffer` of so many bytes:",
        _listing(run.under("arrays/"), peer="`cudaMallocAsync`"),
        "## Scan",
        "![Speed-up of scans against their size](images/scan.svg)",
        "An exclusive sum of 32-bit integers, `scan/u32`:",
        _by_size(run, "scan/u32", "Items", with_copy=True),
        "The speed-up for other types, keys, alignments and iterators, by the number of items:",
        _grid([row for row in run.under("scan/") if row.series != "scan/u32"]),
        "## Sort",
        "![Speed-up of sorts against their size](images/sort.svg)",
    ]
    for key_bits in (32, 64):
        parts += [
            f"### {key_bits}-bit keys with 32-bit values",
            f"Uniform keys, `sort/{key_bits}/uniform`:",
            _by_size(run, f"sort/{key_bits}/uniform", "Pairs"),
            "The speed-up for other shapes, by the number of pairs:",
            _shape_grid(run, key_bits),
        ]
    parts += [
        "### Other sorts",
        _grid(other_sorts),
        "### Sorts by several fields",
        "The speed-up over Thrust's merge sort, by the number of rows:",
        _grid(run.under("fields/")),
        "Numbers with wide values, over Thrust's radix sort:",
        _grid(run.under("values/")),
        "### Sorts by a comparator",
        "The speed-up over Thrust's merge sort, by the number of pairs:",
        _grid(run.under("comparator/")),
        "## Reductions, selections and searches",
        "The speed-up by the number of items. A number in a name is a percentage kept, or a run's or segment's length.",
        *(_grid(run.under(group)) for group in ("reduce/", "select/", "search/")),
        "## Many arrays",
        _listing([row for row in run.under("many/") if row.has_rival]),
        "A length on the device, in an array 10 or 100 times as long, against the call that is told the length:",
        _listing([row for row in run.under("many/") if not row.has_rival], "`counted`", "Plain call"),
        "## Calls that run Thrust's kernels",
        _listing(run.under("fallback/"), peer="Thrust with an arena"),
        "## CUDPP plans",
        _listing(run.under("cudpp/"), "Plan", "C++ with a workspace"),
        "## Memory",
        "The scratch of one call, or what a pool grows by. `growing_sizes` is all that the pool holds at the end.",
        _memory(run.memory_rows),
        "## Losses and misses",
        *_shortfalls(run),
    ]
    return "\n\n".join(parts)


def headlines(run: Run) -> str:
    def cells(row: SpeedRow) -> list[str]:
        over_par = "" if row.speedup_over_par is None else f"{row.speedup_over_par:.2f}×"
        return [HEADLINES[row.name], duration(row.time), f"{row.speedup:.2f}×", over_par]

    by_name = {row.name: row for row in run.speed_rows}
    ptx = re.search(r"PTX (\d+)", run.code_path)
    build = f"`-arch=sm_{ptx[1]}`" if ptx else run.code_path
    notes = []
    if losses := [row.speedup for row in run.speed_rows if row.loses]:
        notes.append(f"In the benchmark's worst case, pprim has {min(losses):.2f} of the speed of Thrust or CUB.")
    if failures := sum(row.failed for row in run.unmeasured_rows):
        notes.append(f"Failed rows: {failures}.")
    headings = ["Warm call", "pprim", "Over the best of Thrust and CUB", "Over `thrust::cuda::par`"]
    lines = (cells(by_name[name]) for name in HEADLINES if name in by_name)
    return "\n\n".join(
        [
            f"The geometric mean of five jobs, on an {run.card.partition(',')[0]}, built with {build}:",
            _job_means(run),
            "![Speed-up of whole jobs against their size](docs/images/jobs.svg)",
            "Single calls:",
            table(headings, lines),
            *notes,
        ]
    )
