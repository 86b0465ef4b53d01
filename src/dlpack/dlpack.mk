## DLPack. Every build has every call; missing.c refuses those of a form that the header lacks.

if UNI20_HAVE_DLPACK
libuni20cuda_a_SOURCES += \
	src/dlpack/exchange.h \
	src/dlpack/export.c \
	src/dlpack/import.c \
	src/dlpack/unversioned.c
endif

if UNI20_HAVE_DLPACK_VERSIONED
libuni20cuda_a_SOURCES += src/dlpack/versioned.c
else
libuni20cuda_a_SOURCES += src/dlpack/missing.c
endif
