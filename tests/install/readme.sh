#!/bin/sh
# The README's program, built as the README says, prints what the README says.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

# first_block LANGUAGE
first_block() {
    sed -n "/^\`\`\`$1\$/,\$p" "$here/../../README.md" | sed -n '1d; /^```$/q; p'
}

readme_program_prints_what_it_should() {
    first_block c >hermitian.c
    first_block text >expected
    # shellcheck disable=SC2046,SC2086 # lists of words
    $CC -Wall -Wextra -Werror $LDFLAGS -o hermitian hermitian.c \
        $(pkg-config --cflags --libs uni20cuda)
    run ./hermitian >printed
    diff -u expected printed
}

run_checks readme_program_prints_what_it_should
