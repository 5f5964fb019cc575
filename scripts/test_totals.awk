# scripts/test_totals.awk: prints "N passed, N failed, N skipped" from Bazel's build events, one JSON
# object a line. It counts the cases in each target's XML report. A target that fails, or does not
# build, counts as one failure.
BEGIN { FS = "\"" }

function count_cases(label, path,    line, skips) {
    gsub(/%20/, " ", path)
    while ((getline line <path) > 0) {
        skips = gsub(/<skipped/, "", line)
        skipped[label] += skips
        passed[label] += gsub(/<testcase[ >]/, "", line) - skips - gsub(/status="notrun"/, "", line)
    }
    close(path)
}

# An event starts {"id":{"KIND":{"label":"LABEL".
{ kind = $4; label = $8 }
kind == "targetConfigured" && /"testSize"/ { is_test[label] }
kind == "targetCompleted" && label in is_test && !/"success":true/ { passes[label] = 0 }
kind == "testSummary" { passes[label] = ($0 ~ /"overallStatus":"(PASSED|FLAKY)"/) }
kind == "testResult" && /"status":"PASSED"/ && match($0, /file:\/\/[^"]*\/test\.xml"/) {
    count_cases(label, substr($0, RSTART + 7, RLENGTH - 8))
}

END {
    for (label in passes) {
        failures += !passes[label]
        successes += passes[label] ? passed[label] : 0
        skips += skipped[label]
    }
    printf "%d passed, %d failed, %d skipped\n", successes, failures, skips
}
