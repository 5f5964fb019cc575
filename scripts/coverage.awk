# scripts/coverage.awk: turns an lcov trace into a table of the library's files, and fails when
# their total is under `required` percent.
function row(name, hit, lines) {
    printf "%-48s %6d of %6d lines %6.1f%%\n", name, hit, lines, 100 * hit / lines
}

# Bazel compiles in /proc/self/cwd.
$1 == "SF" { file = $2; sub(/^\/proc\/self\/cwd\//, "", file); sub(/^\.\//, "", file) }
$1 == "SF" { hit = lines = 0 }
# The trace's own totals take the best single copy of an inline function. These lines join them all.
$1 == "DA" { lines++; hit += ($2 !~ /,0$/) }
$1 == "end_of_record" && file ~ /^(osc|transports)\// && lines > 0 {
    row(file, hit, lines)
    all_hit += hit
    all_lines += lines
}

END {
    if (all_lines == 0) {
        print "dev: the tests compile none of the library"
        exit 1
    }
    row("total", all_hit, all_lines)
    if (100 * all_hit < required * all_lines) {
        print "dev: line coverage is under " required "%"
        exit 1
    }
}
