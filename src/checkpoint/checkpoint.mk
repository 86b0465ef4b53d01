## Checkpoints. Every build has every call; without HDF5, missing.c refuses them.

if UNI20_HAVE_HDF5
libuni20cuda_a_SOURCES += \
	src/checkpoint/array.c \
	src/checkpoint/array.h \
	src/checkpoint/attributes.c \
	src/checkpoint/dense.c \
	src/checkpoint/disk.c \
	src/checkpoint/disk.h \
	src/checkpoint/file.c \
	src/checkpoint/filters.c \
	src/checkpoint/paths.c \
	src/checkpoint/rows.c \
	src/checkpoint/rows.h \
	src/checkpoint/session.c \
	src/checkpoint/session.h \
	src/checkpoint/sym.c
else
libuni20cuda_a_SOURCES += src/checkpoint/missing.c
endif
