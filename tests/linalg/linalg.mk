## Tests of linear algebra.

check_LIBRARIES += tests/linalg/libeinsum.a
tests_linalg_libeinsum_a_SOURCES = tests/linalg/einsum.c tests/linalg/einsum.h
einsum_ldadd = tests/linalg/libeinsum.a $(test_ldadd)

test_programs += \
	tests/linalg/test_contract \
	tests/linalg/test_contract_cases \
	tests/linalg/test_contract_errors \
	tests/linalg/test_contract_leases

tests_linalg_test_contract_LDADD = $(einsum_ldadd)
tests_linalg_test_contract_cases_LDADD = $(einsum_ldadd)
tests_linalg_test_contract_errors_LDADD = $(einsum_ldadd)
tests_linalg_test_contract_leases_LDADD = $(einsum_ldadd)

if UNI20_HAVE_LAPACK
test_programs += tests/linalg/test_cblas_limits
tests_linalg_test_cblas_limits_LDADD = $(test_ldadd)
endif

matrices_sources = tests/linalg/matrices.c tests/linalg/matrices.h
factorizations_sources = \
	$(matrices_sources) tests/linalg/factorizations.c tests/linalg/factorizations.h

test_programs += \
	tests/linalg/test_factorize \
	tests/linalg/test_factorize_refusals \
	tests/linalg/test_factorize_truncation

tests_linalg_test_factorize_SOURCES = tests/linalg/test_factorize.c $(factorizations_sources)
tests_linalg_test_factorize_LDADD = $(test_ldadd)
tests_linalg_test_factorize_refusals_SOURCES = \
	tests/linalg/test_factorize_refusals.c $(factorizations_sources)
tests_linalg_test_factorize_refusals_LDADD = $(test_ldadd)
tests_linalg_test_factorize_truncation_SOURCES = \
	tests/linalg/test_factorize_truncation.c $(factorizations_sources)
tests_linalg_test_factorize_truncation_LDADD = $(test_ldadd)

if UNI20_HAVE_LAPACK
test_programs += tests/linalg/test_factorize_checks
tests_linalg_test_factorize_checks_SOURCES = \
	tests/linalg/test_factorize_checks.c tests/faults/wrap.h $(factorizations_sources)
tests_linalg_test_factorize_checks_LDFLAGS = \
	$(patsubst %,$(wrap_option)LAPACKE_%_work,dgesdd dgesvd dsyevd dorgqr cgesdd cgesvd) \
	$(wrap_option)uni20__driver_run
tests_linalg_test_factorize_checks_LDADD = $(test_ldadd)
endif

sectors_sources = $(factorizations_sources) tests/linalg/sectors.c tests/linalg/sectors.h

test_programs += tests/linalg/test_ragged_factorize tests/linalg/test_ragged_factorize_rules

tests_linalg_test_ragged_factorize_SOURCES = tests/linalg/test_ragged_factorize.c $(sectors_sources)
tests_linalg_test_ragged_factorize_LDADD = $(test_ldadd)
tests_linalg_test_ragged_factorize_rules_SOURCES = \
	tests/linalg/test_ragged_factorize_rules.c $(sectors_sources)
tests_linalg_test_ragged_factorize_rules_LDADD = $(test_ldadd)

test_programs += tests/linalg/test_batch_gemm tests/linalg/test_batch_gemm_cases
tests_linalg_test_batch_gemm_LDADD = $(test_ldadd)
tests_linalg_test_batch_gemm_cases_LDADD = $(test_ldadd)
