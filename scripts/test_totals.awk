# scripts/test_totals.awk: prints "N passed, N failed" from Bazel's build events, one JSON object a
# line. A test that does not build counts as failed.
BEGIN { FS = "\"" }

# An event starts {"id":{"KIND":{"label":"LABEL".
{ kind = $4; label = $8 }
kind == "targetConfigured" && /"testSize"/ { is_test[label] }
kind == "targetCompleted" && label in is_test && !/"success":true/ { passes[label] = 0 }
kind == "testSummary" { passes[label] = ($0 ~ /"overallStatus":"(PASSED|FLAKY)"/) }

END {
    for (label in passes)
        total[passes[label]]++
    printf "%d passed, %d failed\n", total[1], total[0]
}
