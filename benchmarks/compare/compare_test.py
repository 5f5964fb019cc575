#!/usr/bin/env python3
"""Tests of what the comparison makes of the benchmarks' output."""

import unittest
from xml.etree import ElementTree

from benchmarks.compare import plots, tables
from benchmarks.compare.parts import PARTS, Run, runs_of
from benchmarks.compare.results import Figure, Results


def results_of(part: str, setting: str, outputs: dict[str, str]) -> Results:
    results = Results(Run(part, setting, 2, 1), list(outputs))
    for name, output in outputs.items():
        results.add(name, output)
    return results


class CompareTest(unittest.TestCase):
    def test_speed_up_is_over_the_fastest_mpi_in_its_best_round(self) -> None:
        outputs = {"floor": "get8 1.00 ns", "mpich4": "get8 90.00 ns\nget8 30.00 ns"}
        outputs |= {"ompi5": "get8 40.00 ns", "osc": "a warning\nget8 10.00 ns"}
        results = results_of("scenarios", "mapped", outputs)
        self.assertEqual({Figure("get8", "ns"): 3}, results.speed_ups())
        self.assertEqual(["3.00", "10.00"], tables.render(results).splitlines()[2].split()[-2:])

    def test_wrong_results_and_early_flushes_are_not_compared(self) -> None:
        outputs = {"mpich4": "put8 WRONG", "mpich5-ofi": "put8 1.00 ns", "ompi5": "put8 8.00 ns"}
        results = results_of("scenarios", "tcp", outputs | {"osc": "put8 4.00 ns"})
        self.assertEqual([2], list(results.speed_ups().values()))

    def test_a_notification_is_compared_with_a_flag(self) -> None:
        outputs = {"mpich4": "flag8 12.00 ns", "osc": "flag8 6.00 ns\nnotify8 3.00 ns"}
        self.assertEqual([2, 4], list(results_of("pingpong", "tcp", outputs).speed_ups().values()))

    def test_more_bandwidth_and_less_latency_are_better(self) -> None:
        outputs = {
            "mpich4": "# Case: get\n8 2.0 10.0 100\n16 2.0 10.0 100",
            "osc": "# Case: get\n8 1.0 30.0 300\n16 4.0 5.0 50",
        }
        results = results_of("sizes", "mapped", outputs)
        self.assertEqual([2, 3, 3, 0.5, 0.5, 0.5], list(results.speed_ups().values()))
        charts = dict(plots.charts([results]))
        self.assertEqual(["latency-mapped.svg", "bandwidth-mapped.svg"], list(charts))
        self.assertIn("get", ElementTree.fromstring(charts["latency-mapped.svg"]).itertext())

    def test_ranks_and_scales_narrow_only_the_parts_that_have_them(self) -> None:
        self.assertEqual([Run("apps", "tcp", 8, 10)], runs_of(PARTS["apps"], ["tcp"], [8], [10]))
        self.assertEqual([Run("sizes", "tcp", 2, 1)], runs_of(PARTS["sizes"], ["tcp"], [8], [10]))


if __name__ == "__main__":
    unittest.main()
