# tools/amalgamate.awk: prints osc/osc.h with each of the project's headers in place of its first
# #include. Run it from the top of the checkout: awk -f tools/amalgamate.awk
function fail(problem) {
    print "amalgamate: " problem >"/dev/stderr"
    exit 1
}

# `condition` numbers the branches of #if, other than guards, that enclose this #include. A header
# is repeated where its earlier copy might be compiled out.
function expand(path, condition,    line, parts, status, depth, branch) {
    if (path in seen && substr(condition, 1, length(seen[path])) == seen[path])
        return
    seen[path] = condition
    while ((status = (getline line <path)) > 0) {
        if (line ~ /^#[ \t]*if/)
            depth++
        else if (line ~ /^#[ \t]*endif/)
            depth--
        if (line ~ /^#[ \t]*(if|el|endif)/)
            branch = ++branches
        if (line !~ /^#[ \t]*include[ \t]*"/) {
            print line
            continue
        }
        split(line, parts, "\"")
        expand(parts[2], depth > 1 ? condition branch "." : condition)
    }
    if (status < 0)
        fail("cannot read " path)
    close(path)
}

BEGIN {
    print "/* All of osc in one file, generated from the headers named below. Edit those instead.\n"
    while ((getline notice <"LICENSE") > 0)
        print notice
    print "*/"
    expand("osc/osc.h", "")
}
