## Fault injection. tests/faults/sweep.h says how an operation joins the sweep.

fault_sources = tests/faults/fault.c tests/faults/fault.h tests/faults/wrap.h

sweep_sources = \
	$(fault_sources) \
	tests/faults/faulty_driver.c \
	tests/faults/faulty_driver.h \
	tests/faults/heap.c \
	tests/faults/scenarios_acquire.c \
	tests/faults/scenarios_batch.c \
	tests/faults/scenarios_low_rank.c \
	tests/faults/scenarios_ragged_factorize.c \
	tests/faults/scenarios_batch_gemm.c \
	tests/faults/scenarios_buffer.c \
	tests/faults/scenarios_checkpoint.c \
	tests/faults/scenarios_contract.c \
	tests/faults/scenarios_copy.c \
	tests/faults/scenarios_deferred.c \
	tests/faults/scenarios_device.c \
	tests/faults/scenarios_dlpack.c \
	tests/faults/scenarios_einsum.c \
	tests/faults/scenarios_elementwise.c \
	tests/faults/scenarios_factorize.c \
	tests/faults/scenarios_krylov.c \
	tests/faults/scenarios_measure.c \
	tests/faults/scenarios_reduce.c \
	tests/faults/scenarios_random.c \
	tests/faults/scenarios_graph.c \
	tests/faults/scenarios_release.c \
	tests/faults/scenarios_solve.c \
	tests/faults/scenarios_stream.c \
	tests/faults/scenarios_symmetric.c \
	tests/faults/scenarios_trace.c \
	tests/faults/sweep.c \
	tests/faults/sweep.h \
	tests/faults/timeline.c \
	tests/faults/timeline.h \
	tests/faults/world.c \
	tests/faults/world.h

wrap_option = -Wl,--wrap=
heap_wraps = $(addprefix $(wrap_option),uni20__malloc uni20__calloc uni20__realloc uni20__free \
	uni20__table_take uni20__table_give_back pthread_create)

test_programs += tests/faults/test_sweep
tests_faults_test_sweep_SOURCES = tests/faults/test_sweep.c $(sweep_sources)
tests_faults_test_sweep_LDFLAGS = $(heap_wraps)
tests_faults_test_sweep_LDADD = $(test_ldadd)

generated_sources += generated/public_calls.inc
generated/public_calls.inc: templates/faults/public_calls.inc.j2 $(header_inputs)
	$(generate_from_headers)

waiters_sources = tests/faults/waiters.c tests/faults/waiters.h

test_programs += tests/faults/test_sticky
tests_faults_test_sticky_SOURCES = tests/faults/test_sticky.c $(waiters_sources)
tests_faults_test_sticky_LDADD = $(test_ldadd)

if UNI20_HAVE_CUDA
fake_cuda_sources = \
	tests/faults/fake_cuda.c \
	tests/faults/fake_cuda.h \
	tests/faults/fake_kernels.c \
	tests/faults/fake_runtime.c \
	tests/faults/fake_vendor.c

## Each call that the fake defines, and the name that some toolkits give it.
fake_cuda_calls = $(shell sed -n 's/^FAKE(\([A-Za-z]*\)).*/\1 \1_v2/p' \
	$(srcdir)/tests/faults/fake_runtime.c $(srcdir)/tests/faults/fake_kernels.c)
fake_cuda_wraps = $(addprefix $(wrap_option),$(fake_cuda_calls) \
	__cudaRegisterFunction uni20__arena_fetch)

test_programs += \
	tests/faults/test_fake_cuda \
	tests/faults/test_fake_cuda_start \
	tests/faults/test_small_gpu \
	tests/faults/test_sweep_fake_cuda \
	tests/faults/test_trap

tests_faults_test_fake_cuda_SOURCES = \
	tests/faults/test_fake_cuda.c tests/faults/test_fake_vendor.c $(fake_cuda_sources) $(fault_sources)
tests_faults_test_fake_cuda_LDFLAGS = $(fake_cuda_wraps)
tests_faults_test_fake_cuda_LDADD = $(test_ldadd)

tests_faults_test_fake_cuda_start_SOURCES = \
	tests/faults/test_fake_cuda_start.c $(fake_cuda_sources) $(fault_sources)
tests_faults_test_fake_cuda_start_LDFLAGS = $(fake_cuda_wraps)
tests_faults_test_fake_cuda_start_LDADD = $(test_ldadd)

tests_faults_test_small_gpu_SOURCES = \
	tests/faults/test_small_gpu.c $(fake_cuda_sources) $(fault_sources)
tests_faults_test_small_gpu_LDFLAGS = $(fake_cuda_wraps)
tests_faults_test_small_gpu_LDADD = $(test_ldadd)
EXTRA_tests_faults_test_small_gpu_DEPENDENCIES = tests/faults/sm_75.txt

## What ptxas says that each kernel of the library needs on a T4, whichever GPUs the build is for.
## A report depends on its object file for the sake of the headers.
sm_75_reports = $(patsubst %.cu,%.sm_75,$(filter %.cu, \
	$(libuni20cuda_a_SOURCES) $(nodist_libuni20cuda_a_SOURCES))) \
	$(patsubst %.o,%.sm_75,$(filter %_gpu.o,$(libuni20cuda_a_LIBADD)))
CLEANFILES += tests/faults/sm_75.txt $(sm_75_reports)

tests/faults/sm_75.txt: $(sm_75_reports)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ >$@

%.sm_75: %.cu %.o
	$(v_nvcc)$(NVCC) $(DEFS) -I. $(includes) -std=c++17 $(NVCCFLAGS) -arch=sm_75 -cubin \
	  --resource-usage -o $@.cubin $< 2>$@.new || { cat $@.new; exit 1; }
	@rm $@.cubin && mv $@.new $@

tests_faults_test_sweep_fake_cuda_SOURCES = \
	tests/faults/test_sweep_fake_cuda.c tests/faults/scenarios_vendor.c \
	$(fake_cuda_sources) $(sweep_sources)
tests_faults_test_sweep_fake_cuda_LDFLAGS = $(fake_cuda_wraps) $(heap_wraps)
tests_faults_test_sweep_fake_cuda_LDADD = $(test_ldadd)

tests_faults_test_trap_SOURCES = tests/faults/test_trap.cu $(waiters_sources)
tests_faults_test_trap_LDADD = $(test_ldadd)
endif
