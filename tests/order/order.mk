## The happens-before checker and the random programs that it watches.

test_programs += tests/order/test_order
tests_order_test_order_LDADD = $(test_ldadd)
tests_order_test_order_SOURCES = \
	tests/order/accesses.c \
	tests/order/checker.c \
	tests/order/checker.h \
	tests/order/choices.c \
	tests/order/clocks.c \
	tests/order/devices.c \
	tests/order/devices.h \
	tests/order/mix.c \
	tests/order/model.h \
	tests/order/program.c \
	tests/order/program.h \
	tests/order/steps_acquire.c \
	tests/order/steps_batching.c \
	tests/order/steps_buffers.c \
	tests/order/steps_elementwise.c \
	tests/order/steps_factorize.c \
	tests/order/steps_operations.c \
	tests/order/steps_ragged_factorize.c \
	tests/order/steps_random.c \
	tests/order/steps_reduce.c \
	tests/order/steps_release.c \
	tests/order/steps_streams.c \
	tests/order/steps_symmetric.c \
	tests/order/test_checker.c \
	tests/order/test_mutations.c \
	tests/order/test_programs.c \
	tests/order/waits.c \
	tests/order/watch.c \
	tests/order/watch.h \
	tests/order/world.h

if UNI20_HAVE_DLPACK
tests_order_test_order_SOURCES += tests/order/steps_dlpack.c
endif
