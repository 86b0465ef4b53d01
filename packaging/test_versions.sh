#!/bin/sh
# TAP: each package, and the latest release in NEWS, has the version of configure.ac.
cd "$(dirname "$0")/.." || exit
expected=$(sed -n 's/^AC_INIT([^,]*, *\[\([^]]*\)\].*/\1/p' configure.ac)

# check NUMBER FILE SED-SCRIPT: the script prints the file's versions, the latest first.
check() {
    found=$(sed -n "$3" "$2" | head -n 1)
    if [ -n "$found" ] && [ "$found" = "$expected" ]; then
        echo "ok $1 - $2 has the version of configure.ac"
    else
        echo "not ok $1 - $2 has version '$found', but configure.ac has '$expected'"
    fi
}

# A rebuild or a backport adds its own suffix to the version in debian/changelog.
echo 1..3
check 1 debian/changelog 's/^libuni20cuda (\([0-9.]*\).*/\1/p'
check 2 packaging/libuni20cuda.spec 's/^Version: *//p'
check 3 NEWS '/^[0-9]*\.[0-9]*\.[0-9]*$/p'
