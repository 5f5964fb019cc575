# tools/amalgamate.awk: prints osc/osc.h with each of the project's headers in place of its first
# #include. Run it from the top of the checkout: awk -f tools/amalgamate.awk
function fail(problem) {
    print "amalgamate: " problem >"/dev/stderr"
    exit 1
}

function expand(path,    line, parts, status, depth) {
    if (path in seen)
        return
    seen[path]
    while ((status = (getline line <path)) > 0) {
        if (line ~ /^#[ \t]*if/)
            depth++
        else if (line ~ /^#[ \t]*endif/)
            depth--
        if (line !~ /^#[ \t]*include[ \t]*"/) {
            print line
            continue
        }
        # Below an #if other than the guard, the one copy might be compiled out.
        if (depth > 1)
            fail(path " has a conditional " line)
        split(line, parts, "\"")
        expand(parts[2])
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
    expand("osc/osc.h")
}
