#!/bin/sh
# The README's program, built as the README says, prints what the README says.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

readme_program_prints_what_it_should() {
    check_program_of "$here/../../README.md"
}

run_checks readme_program_prints_what_it_should
