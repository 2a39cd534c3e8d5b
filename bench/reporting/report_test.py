"""Runs bench/report.py on made-up results, in a temporary checkout."""

import contextlib
import io
import json
import tempfile
import unittest
from pathlib import Path

import report
from reporting.markdown import BEGIN, END

PAGE = f"Before\n{BEGIN}\nStale\n{END}\nAfter\n"


def entry(name: str, **fields: object) -> dict[str, object]:
    return {"name": f"{name}/iterations:1/manual_time", "run_type": "iteration", "time_unit": "us", **fields}


def timed(name: str, time: float, allowed: float = 15) -> dict[str, object]:
    peers = {"cub_us": 20, "thrust_par_us": 40, "peer_us": 20}
    label = f"{20 / allowed:.3g}x"
    return entry(name, real_time=time, allowed_us=allowed, target_met=int(time <= allowed), label=label, **peers)


def run_of(*rows: object, card: str = "Card A, sm_90") -> str:
    context = {"card": card, "code_path": "PTX 90, the path with bulk copies", "copy_gb_per_second": "3000.0"}
    needed = [timed("scan/u32/1000000", 10), timed("sort/32/uniform/60000", 5)]
    needed.append(timed("jobs/buffer/mean/50000", 8) | {"thrust_arena_us": 16})
    return json.dumps({"context": context, "benchmarks": [*needed, *rows]}, indent=2)


class ReportTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page, self.readme = self.root / "docs/performance.md", self.root / "README.md"
        self.page.parent.mkdir()
        self.page.write_text(PAGE)
        self.readme.write_text(PAGE)

    def report(self, data: bytes) -> tuple[int, str]:
        """The exit status and the messages."""
        (self.root / "rows.json").write_bytes(data)
        messages = io.StringIO()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(messages):
            status = report.main([str(self.root / "rows.json"), "--root", str(self.root)])
        return status, messages.getvalue()

    def page_for(self, text: str, encoding: str = "utf-8") -> str:
        self.assertEqual(self.report(text.encode(encoding))[0], 0)
        return self.page.read_text(encoding="utf-8")

    def test_rewrites_only_between_the_markers(self) -> None:
        page = self.page_for(run_of())
        self.assertTrue(page.startswith(f"Before\n{BEGIN}") and page.endswith(f"{END}\nAfter\n"))
        self.assertNotIn("Stale", page)
        self.assertIn("| 60,000 | 5.0 µs | 20.0 µs | 4.00 | 1.33× | 8.00 |", page)
        self.assertIn(
            "| Scan 1 million 32-bit items | 10.0 µs | 2.00× | 4.00× |", self.readme.read_text(encoding="utf-8")
        )

    def test_reads_any_encoding_and_repeats_its_output(self) -> None:
        page, plot = self.page_for(run_of()), (self.root / "docs/images/sort.svg").read_bytes()
        for encoding in ("utf-8-sig", "utf-16"):
            self.assertEqual(self.page_for(run_of().replace("\n", "\r\n"), encoding), page)
        self.assertEqual((self.root / "docs/images/sort.svg").read_bytes(), plot)

    def test_lists_every_loss_miss_failure_and_skip(self) -> None:
        shortfalls = {
            "sort/32/periodic/4000": timed("sort/32/periodic/4000", 25, allowed=40),
            "scan/u8/3000": timed("scan/u8/3000", 18),
            "memory/growing_sizes": entry("memory/growing_sizes", bytes=2048, allowed_bytes=0, target_met=0),
            "scan/zip/5": entry("scan/zip/5", error_occurred=True, error_message="FAILED: wrong result"),
            "scan/zip/9": entry("scan/zip/9", error_occurred=True, error_message="skipped: too little memory"),
        }
        listed = self.page_for(run_of(*shortfalls.values())).partition("## Losses and misses")[2]
        for name in shortfalls:
            self.assertEqual(listed.count(f"`{name}`"), 1, name)
        self.assertNotIn("scan/u32", listed)
        readme = self.readme.read_text(encoding="utf-8")
        self.assertIn("pprim has 0.80 of the speed", readme)
        self.assertIn("Failed rows: 1.", readme)

    def test_shows_rows_that_meet_their_targets_in_every_group(self) -> None:
        series = ["fields/matrix", "values/wide", "jobs/buffer/mean", "arrays/buffer", "reduce/sum", "select/unique"]
        series.append("comparator/sorted")
        page = self.page_for(run_of(*(timed(f"{name}/1000", 10) for name in series)))
        for name in series:
            self.assertIn(f"| `{name}", page)

    def test_the_readme_shows_a_skewed_sort(self) -> None:
        self.page_for(run_of(timed("sort/32/zipf/1000000", 16)))
        self.assertIn("skewed (Zipf) 32-bit keys | 16.0 µs | 1.25× | 2.50× |", self.readme.read_text(encoding="utf-8"))

    def test_the_readme_holds_each_way_of_a_job_against_the_peer_that_it_names(self) -> None:
        self.page_for(run_of(timed("jobs/everywhere/mean/50000", 16)))
        readme = self.readme.read_text(encoding="utf-8")
        self.assertIn("| The flag alone | Plain Thrust | 2.50× |", readme)
        self.assertIn("`pprim::buffer` | Plain Thrust | 5.00× |", readme)
        self.assertIn("`pprim::buffer` | Thrust at its best | 2.00× |", readme)

    def test_takes_the_median_of_repeats_but_keeps_a_failure(self) -> None:
        runs = [run_of(timed("fallback/unique/3000", time)) for time in (8, 14, 10)]
        self.assertIn("| `fallback/unique/3000` | 10.0 µs |", self.page_for("\n".join(runs)))
        failed = run_of(entry("fallback/unique/3000", error_occurred=True, error_message="FAILED: wrong result"))
        self.assertIn("| `fallback/unique/3000` | FAILED: wrong result |", self.page_for("\n".join([*runs, failed])))

    def test_refuses_bad_input_and_changes_nothing(self) -> None:
        refusals = [
            ("", "empty"),
            (run_of()[:-20], "not the whole output"),
            ("[1, 2]", "not from pprim_bench"),
            ('{"context": {}, "benchmarks": []}', "not from pprim_bench"),
            (run_of(7), "not an object"),
            (run_of(timed("scan/u8/1", 0)), "row scan/u8/1: `real_time` cannot be 0"),
            (run_of(timed("scan/u8/1", float("nan"))), "`real_time` cannot be nan"),
            (run_of(entry("scan/u8/1")), "`target_met` is missing"),
            (run_of().replace("scan/u32", "scan/u8"), "no row scan/u32/"),
            (run_of() + run_of(card="Card B"), "differ in card"),
        ]
        for text, cause in refusals:
            with self.subTest(cause):
                status, message = self.report(text.encode())
                self.assertEqual((status, self.page.read_text()), (1, PAGE))
                self.assertIn(cause, message)

    def test_a_page_without_markers_stops_all_writing(self) -> None:
        self.readme.write_text("No markers")
        status, message = self.report(run_of().encode())
        self.assertEqual((status, self.page.read_text()), (1, PAGE))
        self.assertIn("README.md: it must hold", message)
