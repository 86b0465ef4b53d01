%bcond_without cuda
%bcond_without dlpack
%bcond_without hdf5

# NVIDIA's packages have the toolkit's version in their names and in their folder.
%{!?cuda_version: %global cuda_version 13.0}
%{!?cuda_arch: %global cuda_arch portable}
%global cuda_series %(echo %{cuda_version} | tr . -)

# Link-time optimization would tie the archive to one version of gcc. It also defeats the linker's
# --wrap, which the tests use, and breaks nvcc's objects.
%global _lto_cflags %{nil}

# Fedora and RHEL link FlexiBLAS, which lets the system choose the BLAS at run time.
%if 0%{?fedora}%{?rhel}
%global blas flexiblas
%global lapack_libs =-lflexiblas
%else
%global blas openblas
%endif

# An archive gives no debuginfo package.
%global debug_package %{nil}

Name:           libuni20cuda
Version:        1.1.0
Release:        1%{?dist}
Summary:        Leased buffers and strided tensors that order CUDA streams
License:        Apache-2.0
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

# These are Fedora's names. Elsewhere configure says what is missing.
%if 0%{?fedora}%{?rhel}
BuildRequires:  gawk
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  %{blas}-devel
BuildRequires:  python3 >= 3.9
BuildRequires:  python3-jinja2
%if %{with dlpack}
BuildRequires:  dlpack-devel
%endif
%if %{with hdf5}
BuildRequires:  hdf5-devel
%endif
%if %{with cuda}
BuildRequires:  cuda-cudart-devel-%{cuda_series}
BuildRequires:  cuda-nvcc-%{cuda_series}
BuildRequires:  gcc-c++
BuildRequires:  libcublas-devel-%{cuda_series}
BuildRequires:  libcusolver-devel-%{cuda_series}
BuildRequires:  libcusparse-devel-%{cuda_series}
BuildRequires:  libnvjitlink-%{cuda_series}
%endif
%endif

%description
A C library for tensor-network, quantum-circuit and other numerical codes.
Callers lease buffers for reading or writing, and the library orders the
streams. It has dense and block-sparse symmetric tensors, einsum,
factorizations, Krylov solvers and HDF5 checkpoints.

%package devel
Summary:        Static library, headers and generator of %{name}
Provides:       %{name}-static = %{version}-%{release}
Provides:       %{name}-static%{?_isa} = %{version}-%{release}
Requires:       %{blas}-devel%{?_isa}
Requires:       python3 >= 3.9
Requires:       python3-jinja2
%if %{with hdf5}
Requires:       hdf5-devel%{?_isa}
%endif
%if %{with cuda}
Requires:       cuda-cudart-devel-%{cuda_series}
Requires:       libcublas-devel-%{cuda_series}
Requires:       libcusolver-devel-%{cuda_series}
Requires:       libcusparse-%{cuda_series}
Requires:       libnvjitlink-%{cuda_series}
%endif

%description devel
The static library, its headers, and uni20cuda-gen, which writes fused
operations. It was built for %{?with_cuda:NVIDIA GPUs and }the host device.

%prep
%setup -q

%build
# Only tests and examples would use a Fortran compiler or MPI.
%configure --disable-silent-rules --disable-rpath PYTHON=%{_bindir}/python3 \
    --with-lapack%{?lapack_libs} --with%{!?with_dlpack:out}-dlpack \
    --with%{!?with_hdf5:out}-hdf5 --without-fortran --without-mpi \
%if %{with cuda}
    --with-cuda=/usr/local/cuda-%{cuda_version} --with-cuda-arch=%{cuda_arch} \
    NVCCFLAGS="$NVCCFLAGS $(sh packaging/nvcc-flags.sh $CPPFLAGS $CXXFLAGS)"
%else
    --without-cuda
%endif
%make_build

%install
%make_install
find docs \( -name '*.md' -o -name '*.svg' \) -exec install -Dpm 644 {} manual/{} \;

%check
UNI20_DEVICE=host %make_build check

%files devel
%license LICENSE
%doc NEWS README.md manual/docs
%{_bindir}/uni20cuda-gen
%{_datadir}/uni20cuda/
%{_includedir}/uni20/
%{_libdir}/cmake/uni20cuda/
%{_libdir}/libuni20cuda.a
%{_libdir}/pkgconfig/uni20cuda.pc
%{_mandir}/man1/uni20cuda-gen.1*

%changelog
* Thu Dec 31 2026 libuni20cuda maintainers <libuni20cuda@example.org> - 1.1.0-1
- New release; NEWS lists the changes

* Fri Dec 25 2026 libuni20cuda maintainers <libuni20cuda@example.org> - 1.0.0-1
- First release
