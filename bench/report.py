#!/usr/bin/env python3
"""Turns the benchmark's JSON into the plots and tables of docs/performance.md and README.md."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from reporting import markdown, pages, plots, results
from reporting.results import ReportError, Run

# Without these there would be nothing to plot.
NEEDED_SERIES = ("scan/u32", "sort/32/uniform", "jobs/buffer/mean")


def rewritten(page: Path, generated: str) -> bytes:
    try:
        return markdown.replace_generated(page.read_bytes().decode(), generated).encode()
    except (ReportError, UnicodeError) as error:
        raise ReportError(f"{page}: {error}") from None


def write_report(run: Run, root: Path) -> None:
    """Makes all files before it writes any, so that bad input changes nothing."""
    for series in NEEDED_SERIES:
        if not run.by_size(series):
            raise ReportError(f"no row {series}/ was measured; run pprim_bench without a filter")
    page, readme, images = root / "docs/performance.md", root / "README.md", root / "docs/images"
    files = {
        page: rewritten(page, pages.performance(run)),
        readme: rewritten(readme, pages.headlines(run)),
        images / "jobs.svg": plots.svg(plots.jobs(run)),
        images / "scan.svg": plots.svg(plots.scan(run)),
        images / "sort.svg": plots.svg(plots.sort(run)),
    }
    images.mkdir(exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
        print(f"Wrote {path}")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", nargs="+", type=Path, help="output of pprim_bench --benchmark_format=json")
    parser.add_argument(
        "--root",
        type=Path,
        default=Path(__file__).resolve().parents[1],
        help="the checkout whose pages are rewritten (default: this one)",
    )
    options = parser.parse_args(arguments)
    try:
        run = results.load(options.json)
        write_report(run, options.root)
    except (ReportError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    for row in run.unmeasured_rows:
        print(f"{row.name}: {row.reason}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
