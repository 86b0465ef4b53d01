## The Debian and RPM packages. Their files are named one by one, since a build litters debian/.

dist_man_MANS = packaging/uni20cuda-gen.1
TESTS += packaging/test_cuda_archs.sh packaging/test_versions.sh

EXTRA_DIST += \
	NEWS \
	debian/README.Debian \
	debian/changelog \
	debian/control \
	debian/copyright \
	debian/cuda-depends.sh \
	debian/examples \
	debian/rules \
	debian/source/format \
	packaging/README.md \
	packaging/check.sh \
	packaging/cuda-archs.sh \
	packaging/libuni20cuda.spec \
	packaging/nvcc-flags.sh \
	packaging/test_cuda_archs.sh \
	packaging/test_versions.sh
