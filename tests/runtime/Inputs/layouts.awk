# Turns layouts.txt into assertions. A type is `NAME SIZE ALIGNMENT`, a field `NAME@OFFSET`, an enumerator `NAME=VALUE`.
function require(condition) { print "static_assert(" condition ", \"\");" }

/^#include/ { print }
/^[A-Za-z_]/ { type = $1; require("sizeof(" type ") == " $2 " && alignof(" type ") == " $3) }
/^ / {
    for (i = 1; i <= NF; i++) {
        split($i, parts, /[@=]/)
        require(($i ~ /@/ ? "offsetof(" type ", " parts[1] ")" : "(long long)" parts[1]) " == " parts[2])
    }
}
