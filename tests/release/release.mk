## `make releasecheck`: what was written or built for release 1.0.0 works with the installed library.
## It takes that release from git's history, and needs --enable-shared and abidiff.

EXTRA_DIST += tests/release/check.sh tests/release/public_abi.py tests/release/specs.c

.PHONY: releasecheck
releasecheck: install_checks = tests/release/check.sh
releasecheck: export UNI20_DLPACK_CPPFLAGS = $(CPPFLAGS) $(DLPACK_CPPFLAGS)
releasecheck: installcheck-local
