## Exit, fork, and what other libraries keep for a whole process.
## These tests start processes, and need one that has not started CUDA yet.

problem_sources = tests/process/problem.c tests/process/problem.h

test_programs += tests/process/test_process
tests_process_test_process_LDADD = $(test_ldadd)
tests_process_test_process_SOURCES = \
	$(problem_sources) \
	tests/process/test_blas.c \
	tests/process/test_exit.c \
	tests/process/test_fork.c

if UNI20_HAVE_CUDA
test_programs += tests/process/test_full_gpu
tests_process_test_full_gpu_LDADD = $(test_ldadd)
tests_process_test_full_gpu_SOURCES = $(problem_sources) tests/process/test_full_gpu.c
endif

## It fills the GPU, so it runs after all the other tests. Through a variable, since Automake leaves
## out its own rule for a target that is named here.
full_gpu_log = tests/process/test_full_gpu.log
$(full_gpu_log): | $(filter-out $(full_gpu_log),$(TEST_LOGS))
