## Contractions, and their tests.

libuni20cuda_a_SOURCES += \
	kernels/contract/contract.cuh \
	src/linalg/contract/contract.c \
	src/linalg/contract/contract_run.c \
	src/linalg/contract/contraction.h \
	src/linalg/contract/fused.c \
	src/linalg/contract/fused_params.h \
	src/linalg/contract/gemm_plan.c \
	src/linalg/contract/labels.c \
	src/linalg/contract/modes.c

contract_sources = generated/contract/contract_host.c
if UNI20_HAVE_CUDA
contract_sources += generated/contract/contract_gpu.cu
endif

generated_sources += generated/contract/contract_rules.h $(contract_sources)
nodist_libuni20cuda_a_SOURCES += $(contract_sources)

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
