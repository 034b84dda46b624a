# awk -f known-faults.awk KNOWN.tsv PAGE.md: the page, with all after its marker replaced by a table a driver.
function cell(text) {
    gsub(/[|*<]/, "\\\\&", text)
    return text
}

BEGIN { FS = "\t" }

FILENAME == ARGV[1] {
    if (FNR > 1 && !($1 in rows))
        drivers[++count] = $1
    # Several runs of one driver show the same faults.
    if (FNR > 1 && !seen[$1, $2]++) {
        arguments = $6
        sub(/^.*clgauge run /, "", arguments)
        sub(/ --device ('[^']*'|[^ ]*)/, "", arguments)
        rows[$1] = rows[$1] sprintf("| %s | `%s` | %s | %s | `%s` |\n", $3, $2, cell($4), cell($5), arguments)
    }
    next
}

{ print }

/^<!-- make known-faults/ {
    for (d = 1; d <= count; d++)
        printf "\n### %s\n\n| rank | id | fault | example | `clgauge run` |\n|---|---|---|---|---|\n%s", drivers[d], rows[drivers[d]]
    exit
}
