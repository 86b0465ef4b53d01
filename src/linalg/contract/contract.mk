## Contractions.

libuni20cuda_a_SOURCES += src/linalg/contract/equation.h src/linalg/contract/parse.c

libuni20cuda_a_SOURCES += \
	kernels/contract/contract.cuh \
	kernels/contract/cores.cuh \
	kernels/contract/gather.cuh \
	src/linalg/contract/arguments.c \
	src/linalg/contract/choice.c \
	src/linalg/contract/combination.c \
	src/linalg/contract/contract.c \
	src/linalg/contract/contract_plan.c \
	src/linalg/contract/contract_run.c \
	src/linalg/contract/contraction.h \
	src/linalg/contract/costs.c \
	src/linalg/contract/fused.c \
	src/linalg/contract/fused_params.h \
	src/linalg/contract/gather.c \
	src/linalg/contract/gather.h \
	src/linalg/contract/gather_cache.c \
	src/linalg/contract/gather_cost.c \
	src/linalg/contract/gather_describe.c \
	src/linalg/contract/gather_geometry.c \
	src/linalg/contract/gather_params.h \
	src/linalg/contract/gather_search.c \
	src/linalg/contract/gemm_plan.c \
	src/linalg/contract/labels.c \
	src/linalg/contract/modes.c \
	src/linalg/contract/rates.h

contract_sources = generated/contract/contract_host.c generated/contract/gather_host.c
if UNI20_HAVE_CUDA
contract_sources += generated/contract/contract_gpu.cu generated/contract/gather_gpu.cu
endif

generated_sources += generated/contract/contract_rules.h $(contract_sources)
nodist_libuni20cuda_a_SOURCES += $(contract_sources)
