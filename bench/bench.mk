## bench/run. Without CUDA it only says that it needs a GPU.

noinst_PROGRAMS += bench/run
bench_run_SOURCES = bench/figures.c bench/figures.h bench/io.c bench/main.c
EXTRA_DIST += bench/permute_cases.txt bench/permute_more_cases.txt bench/permute_torch.py
EXTRA_DIST += bench/contract_cases.txt bench/contract_more_cases.txt bench/contract_torch.py
EXTRA_DIST += bench/contract_random_cases.txt bench/contract_tccg_cases.txt
EXTRA_DIST += bench/contract_unseen_cases.txt
EXTRA_DIST += bench/network_cases.txt bench/network_torch.py bench/python_call.py
EXTRA_DIST += bench/axpby_fused.op bench/torch_timing.py
EXTRA_DIST += bench/svd_torch.py bench/chart.py bench/yastn_dmrg.py
EXTRA_DIST += bench/sector_cases.txt bench/targets.tsv

generated_sources += bench/targets.inc
bench/targets.inc: bench/targets.tsv
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(AWK) -F '\t' '/^#/ || !NF { next } \
	  $$2 !~ /^[<>]=$$/ { print FILENAME ":" NR ": the second field must be <= or >=" >"/dev/stderr"; exit 1 } \
	  { printf "{\"%s\", \"%s\", %s},\n", $$1, $$2, $$3 }' $< >$@.new && mv $@.new $@

if UNI20_HAVE_CUDA
bench_run_SOURCES += bench/harness.c bench/harness.h bench/torch.c bench/cases.c bench/cases.h
bench_run_SOURCES += bench/contract.c bench/contract_cases.c bench/contract_cases.h
bench_run_SOURCES += bench/contract_floor.c bench/contract_problem.c bench/contract_problem.h
bench_run_SOURCES += bench/contract_mixed.c bench/network.c bench/python_call.c
bench_run_SOURCES += bench/automatic.c bench/ragged.c bench/replay.c
bench_run_SOURCES += bench/measure.c
bench_run_SOURCES += bench/dmrg.c bench/flat.c
EXTRA_bench_run_DEPENDENCIES = examples/block_dmrg examples/dmrg
bench_run_SOURCES += bench/models.h bench/ragged_gemm.c bench/ragged_svd.c
bench_run_SOURCES += bench/low_rank.c bench/reduce.c bench/svd.c bench/factors.c bench/factors.h bench/sectors.c
bench_run_SOURCES += bench/lease.c bench/lease_kernel.cu bench/lease_kernel.h
bench_run_SOURCES += bench/permute.c bench/permute_cases.c bench/permute_cases.h
bench_run_SOURCES += bench/permute_check.cu bench/permute_check.h
bench_run_SOURCES += bench/permute_copy.c bench/permute_copy.h bench/permute_new_shape.c
bench_run_SOURCES += bench/axpby.c bench/axpby_problem.c bench/axpby_problem.h
bench_run_SOURCES += bench/axpby_check.cu bench/axpby_check.h
nodist_bench_run_SOURCES = bench/axpby_fused.c bench/axpby_fused_kernels.cu
generated_sources += bench/axpby_fused.h $(nodist_bench_run_SOURCES)
endif

bench/io.%: DEFS += -DBENCH_SOURCE_TREE='"$(srcdir)"'
