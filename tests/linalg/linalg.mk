## Contractions, products and factorizations.

test_programs += tests/linalg/test_linalg
tests_linalg_test_linalg_LDADD = $(test_ldadd)
tests_linalg_test_linalg_SOURCES = \
	tests/linalg/einsum.c \
	tests/linalg/einsum.h \
	tests/linalg/factorizations.c \
	tests/linalg/factorizations.h \
	tests/linalg/matrices.c \
	tests/linalg/matrices.h \
	tests/linalg/sectors.c \
	tests/linalg/sectors.h \
	tests/linalg/test_batch_gemm.c \
	tests/linalg/test_batch_gemm_cases.c \
	tests/linalg/test_contract.c \
	tests/linalg/test_contract_grammar.c \
	tests/linalg/test_contract_cases.c \
	tests/linalg/test_contract_errors.c \
	tests/linalg/test_contract_gather.c \
	tests/linalg/test_contract_leases.c \
	tests/linalg/test_contract_mixed.c \
	tests/linalg/test_edges.c \
	tests/linalg/test_einsum.c \
	tests/linalg/test_einsum_plans.c \
	tests/linalg/test_factorize.c \
	tests/linalg/test_factorize_lists.c \
	tests/linalg/test_factorize_mixed.c \
	tests/linalg/test_factorize_refusals.c \
	tests/linalg/test_factorize_split.c \
	tests/linalg/test_factorize_truncation.c \
	tests/linalg/test_low_rank.c \
	tests/linalg/test_ragged_factorize.c \
	tests/linalg/test_ragged_factorize_rules.c \
	tests/faults/wrap.h

if UNI20_HAVE_LAPACK
tests_linalg_test_linalg_SOURCES += \
	tests/linalg/dmrg_sectors.inc \
	tests/linalg/test_cblas_limits.c \
	tests/linalg/test_factorize_accuracy.c \
	tests/linalg/test_factorize_checks.c
endif

tests_linalg_test_linalg_LDFLAGS = $(wrap_option)uni20__contraction_choose
if UNI20_HAVE_LAPACK
tests_linalg_test_linalg_LDFLAGS += \
	$(patsubst %,$(wrap_option)LAPACKE_%_work,dgesdd dgesvd dsyevd dorgqr cgesdd cgesvd) \
	$(wrap_option)uni20__routine_run
endif

## It is skipped without `make python-package` or NumPy, and in part without pytest or opt_einsum.
TESTS += tests/linalg/test_einsum_peers.py
EXTRA_DIST += tests/linalg/einsum_shim.py tests/linalg/test_einsum_peers.py
