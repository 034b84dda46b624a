# Turns docs/commands.md into the man page. It knows the Markdown of that page alone: headings, paragraphs,
# code, links, and tables of two columns.

function replace(text, old, new,    at, done) {
    for (done = ""; (at = index(text, old)); text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

function literal(text) {
    return "\\&" replace(replace(replace(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq")
}

function prose(text,    count, parts, i, done) {
    gsub(/\]\([^)]*\)/, "\001", text)
    while (match(text, /\[[^[]*\001/))
        text = substr(text, 1, RSTART - 1) substr(text, RSTART + 1, RLENGTH - 2) substr(text, RSTART + RLENGTH)
    count = split(literal(replace(text, "\\|", "|")), parts, "`")
    for (i = 1; i <= count; i++)
        done = done (i % 2 ? parts[i] : "\\fB" parts[i] "\\fR")
    return done
}

BEGIN {
    printf ".TH CLGAUGE 1 \"\" \"clgauge %s\" \"User Commands\"\n.nh\n.ad l\n", version
    print ".SH NAME\nclgauge \\- measure how far OpenCL devices' results are from the exact ones"
    print ".SH SYNOPSIS\n.B clgauge\n.I COMMAND\n.RI [ OPTION ...]\n.RI [ OPERAND ...]"
}
/^```/ { in_code = !in_code; print in_code ? ".PP\n.RS 4\n.nf" : ".fi\n.RE"; next }
in_code { print literal($0); next }
/^# / { print ".SH DESCRIPTION"; next }
sub(/^## /, "") { print ".SH " toupper($0); next }
sub(/^### /, "") { print ".SS " $0; next }
/^$/ { blank = 1; rows = 0; next }
/^\|/ {
    if (++rows > 2) {
        split(substr($0, 3, length($0) - 4), cells, / \| /)
        print ".TP\n" prose(cells[1]) "\n" prose(cells[2])
    }
    next
}
{ print (blank ? ".PP\n" : "") prose($0); blank = 0 }
END { print ".SH \"SEE ALSO\"\nThe pages named above are installed in\n.IR share/doc/clgauge/docs ." }
