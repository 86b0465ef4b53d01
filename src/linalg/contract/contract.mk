## Contractions.

libuni20cuda_a_SOURCES += src/linalg/contract/equation.h src/linalg/contract/parse.c

libuni20cuda_a_SOURCES += \
	kernels/contract/contract.cuh \
	src/linalg/contract/contract.c \
	src/linalg/contract/contract_plan.c \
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
