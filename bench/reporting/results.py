"""Reads the benchmark's JSON. bench/README.md describes its fields."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any


class ReportError(Exception):
    """Bad input. The message is for the user."""


@dataclass(frozen=True)
class Row:
    name: str

    @property
    def group(self) -> str:
        return self.name.partition("/")[0]

    @property
    def series(self) -> str:
        """The name without its last part."""
        return self.name.rpartition("/")[0]

    @property
    def size(self) -> int:
        """The last part of the name, or 0 if that is no number."""
        last = self.name.rpartition("/")[2]
        return int(last) if last.isdecimal() else 0


@dataclass(frozen=True)
class SpeedRow(Row):
    """Times are in microseconds."""

    time: float
    peers: dict[str, float]
    copy_fraction: float | None
    target: str
    allowed: float
    met: bool

    @property
    def peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    @property
    def peer_time(self) -> float:
        return self.peers[self.peer]

    @property
    def speedup(self) -> float:
        return self.peer_time / self.time

    @property
    def speedup_over_par(self) -> float | None:
        return self.peers["thrust_par"] / self.time if "thrust_par" in self.peers else None

    @property
    def has_rival(self) -> bool:
        """False where the peer is another call of pprim's."""
        return self.peer not in ("pprim_plain", "workspace")

    @property
    def loses(self) -> bool:
        return self.has_rival and self.speedup < 1


@dataclass(frozen=True)
class MemoryRow(Row):
    used: float
    allowed: float
    met: bool


@dataclass(frozen=True)
class UnmeasuredRow(Row):
    reason: str

    @property
    def failed(self) -> bool:
        return not self.reason.startswith("skipped")


@dataclass(frozen=True)
class Run:
    card: str
    code_path: str
    copy_rate: float  # in GB/s
    rows: list[Row]

    @property
    def speed_rows(self) -> list[SpeedRow]:
        return [row for row in self.rows if isinstance(row, SpeedRow)]

    @property
    def memory_rows(self) -> list[MemoryRow]:
        return [row for row in self.rows if isinstance(row, MemoryRow)]

    @property
    def unmeasured_rows(self) -> list[UnmeasuredRow]:
        return [row for row in self.rows if isinstance(row, UnmeasuredRow)]

    def under(self, prefix: str) -> list[SpeedRow]:
        return [row for row in self.speed_rows if row.name.startswith(prefix)]

    def by_size(self, series: str) -> list[SpeedRow]:
        return sorted((row for row in self.speed_rows if row.series == series), key=lambda row: row.size)


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str):
        raise ReportError(f"`{key}` is missing or is not text")
    return " ".join(value.split())


def _number(fields: dict[str, Any], key: str, *, may_be_zero: bool = False) -> float:
    try:
        value = float(fields[key])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise ReportError(f"`{key}` is missing or is not a number") from None
    if not math.isfinite(value) or value < 0 or (value == 0 and not may_be_zero):
        raise ReportError(f"`{key}` cannot be {value}")
    return value


def _parse_row(name: str, fields: dict[str, Any]) -> Row:
    if fields.get("error_occurred"):
        return UnmeasuredRow(name, _text(fields, "error_message"))
    met = _number(fields, "target_met", may_be_zero=True) != 0
    if "allowed_bytes" in fields:
        used, allowed = (_number(fields, key, may_be_zero=True) for key in ("bytes", "allowed_bytes"))
        return MemoryRow(name, used, allowed, met)

    if fields.get("time_unit") != "us":
        raise ReportError("`time_unit` is not `us`")
    peer_keys = [key for key in fields if key.endswith("_us") and key not in ("peer_us", "allowed_us")]
    if not peer_keys:
        raise ReportError("no peer has a time")
    return SpeedRow(
        name,
        time=_number(fields, "real_time"),
        peers={key.removesuffix("_us"): _number(fields, key) for key in peer_keys},
        copy_fraction=_number(fields, "copy_fraction") if "copy_fraction" in fields else None,
        target=_text(fields, "label"),
        allowed=_number(fields, "allowed_us"),
        met=met,
    )


def _parse_run(document: object) -> Run:
    match document:
        case {"context": {"card": _} as context, "benchmarks": list(entries)}:
            pass
        case _:
            raise ReportError("it is not from pprim_bench, whose JSON has `context.card` and `benchmarks`")
    rows = []
    for fields in entries:
        if not isinstance(fields, dict):
            raise ReportError("an entry of `benchmarks` is not an object")
        if fields.get("run_type") == "aggregate":
            continue
        # Google Benchmark appends its settings to a name.
        name = re.sub(r"/(\w+:[^/]*|manual_time)", "", _text(fields, "name"))
        try:
            rows.append(_parse_row(name, fields))
        except ReportError as error:
            raise ReportError(f"row {name}: {error}") from None
    return Run(_text(context, "card"), _text(context, "code_path"), _number(context, "copy_gb_per_second"), rows)


def _documents(text: str) -> Iterator[object]:
    """Runs that were appended to one file follow each other."""
    decoder = json.JSONDecoder()
    position = 0
    while start := re.compile(r"\S").search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        yield document


def _read_runs(path: Path) -> list[Run]:
    try:
        data = path.read_bytes()
        runs = [_parse_run(document) for document in _documents(data.decode(json.detect_encoding(data)))]
    except OSError as error:
        raise ReportError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ReportError(f"{path}: not the whole output of --benchmark_format=json ({error})") from None
    except ReportError as error:
        raise ReportError(f"{path}: {error}") from None
    if not runs:
        raise ReportError(f"{path}: the file is empty")
    return runs


def _representative(repeats: list[Row]) -> Row:
    """A failure is never outvoted. Of two middle results, the worse one counts."""
    failures = [row for row in repeats if isinstance(row, UnmeasuredRow) and row.failed]
    speeds = sorted((row for row in repeats if isinstance(row, SpeedRow)), key=lambda row: row.speedup)
    memories = [row for row in repeats if isinstance(row, MemoryRow)]
    if failures:
        return failures[0]
    if speeds:
        return speeds[(len(speeds) - 1) // 2]
    return max(memories, key=lambda row: row.used) if memories else repeats[0]


def load(paths: Sequence[Path]) -> Run:
    """Joins runs on one kind of card into one, with each row once."""
    runs = [run for path in paths for run in _read_runs(path)]
    setups = sorted({f"{run.card} ({run.code_path})" for run in runs})
    if len(setups) > 1:
        raise ReportError(f"the runs differ in card or code path: {'; '.join(setups)}")
    repeats: defaultdict[str, list[Row]] = defaultdict(list)
    for run in runs:
        for row in run.rows:
            repeats[row.name].append(row)
    rows = [_representative(each) for each in repeats.values()]
    return Run(runs[0].card, runs[0].code_path, median(run.copy_rate for run in runs), rows)
