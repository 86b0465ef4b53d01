## The sharded power iteration. Only these programs link MPI and NCCL.

TESTS += tests/distributed/test_distributed.sh
EXTRA_DIST += tests/distributed/test_distributed.sh tests/distributed/loopback.sh
AM_TESTS_ENVIRONMENT += export MPIEXEC='$(MPIEXEC)' HAS_MPI=$(HAS_MPI) HAS_NCCL=$(HAS_NCCL) \
	HAS_LAPACK=$(UNI20_WITH_LAPACK);

if UNI20_HAVE_MPI
distributed_sources = \
	examples/distributed/gpu_link.h \
	examples/distributed/job.c \
	examples/distributed/job.h \
	examples/distributed/main.c \
	examples/distributed/team.c \
	examples/distributed/team.h \
	$(example_sources)

noinst_PROGRAMS += examples/distributed/distributed
examples_distributed_distributed_SOURCES = $(distributed_sources)
examples_distributed_distributed_LDADD = $(NCCL_LIBS) $(LDADD) $(MPI_LIBS)
if UNI20_HAVE_NCCL
examples_distributed_distributed_SOURCES += examples/distributed/nccl.c
else
examples_distributed_distributed_SOURCES += examples/distributed/without_nccl.c
endif

check_PROGRAMS += tests/distributed/simulated_gpus
tests_distributed_simulated_gpus_SOURCES = tests/distributed/simulated_gpus.c $(distributed_sources)
tests_distributed_simulated_gpus_LDADD = $(LDADD) $(MPI_LIBS)

if UNI20_HAVE_NCCL
check_PROGRAMS += tests/distributed/held_nccl
tests_distributed_held_nccl_SOURCES = tests/distributed/held_nccl.c \
	$(examples_distributed_distributed_SOURCES)
tests_distributed_held_nccl_LDADD = $(examples_distributed_distributed_LDADD)
tests_distributed_held_nccl_LDFLAGS = -Wl,--wrap=ncclAllGather
endif

## Two MPIs have two binary interfaces, so a new configuration compiles these again.
mpi_objects = $(patsubst %,examples/distributed/%.o,job nccl team) \
	$(patsubst %,tests/distributed/%.o,held_nccl simulated_gpus)
$(mpi_objects): config.status
$(mpi_objects) $(patsubst %.o,%.tidy,$(mpi_objects)): includes += $(MPI_CPPFLAGS) $(NCCL_CPPFLAGS)
else
AM_DISTCHECK_CONFIGURE_FLAGS += --without-mpi
endif
