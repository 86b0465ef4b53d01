## The ctypes binding. Its tests are skipped without --enable-shared, DLPack or NumPy.

EXTRA_DIST += \
	examples/python/compare.py \
	examples/python/frameworks.py \
	examples/python/gate.py \
	examples/python/operations.py \
	examples/python/uni20/__init__.py \
	examples/python/uni20/abi.py \
	examples/python/uni20/capsule.py \
	examples/python/uni20/device.py \
	examples/python/uni20/tensor.py \
	$(python_tests) \
	tests/dlpack/harness.py

python_tests = \
	tests/dlpack/test_python_abi.py \
	tests/dlpack/test_python_binding.py \
	tests/dlpack/test_python_compare.py

TESTS += $(python_tests)
AM_TESTS_ENVIRONMENT += export DLPACK_CPPFLAGS='$(CPPFLAGS) $(DLPACK_CPPFLAGS)';

if UNI20_SHARED
AM_TESTS_ENVIRONMENT += export UNI20_LIBRARY='$(abs_builddir)/$(shared_link)';
else
AM_TESTS_ENVIRONMENT += unset UNI20_LIBRARY;
endif
