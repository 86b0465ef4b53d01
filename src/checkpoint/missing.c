/* The calls of a build without HDF5. */
#include <uni20/checkpoint.h>

#include "base/error.h"

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static uni20_status refuse(const char *call)
{
    const uni20_status status = uni20__enter(call);
    return status ? status
                  : uni20__fail(UNI20_ERROR_UNSUPPORTED,
                                "the library was built without HDF5; install libhdf5-dev (on "
                                "Debian) and configure it --with-hdf5");
}

uni20_status uni20_checkpoint_close(uni20_checkpoint *checkpoint)
{
    return checkpoint ? refuse(__func__) : UNI20_OK;
}

uni20_status uni20_checkpoint_create(uni20_checkpoint **checkpoint, const char *path)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_save(uni20_stream *stream, uni20_checkpoint *checkpoint,
                                   const char *name, uni20_tensor tensor)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_set_integer(uni20_checkpoint *checkpoint, const char *name,
                                          int64_t value)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_set_real(uni20_checkpoint *checkpoint, const char *name, double value)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_set_text(uni20_checkpoint *checkpoint, const char *name,
                                       const char *text)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_commit(uni20_checkpoint *checkpoint)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_open(uni20_checkpoint **checkpoint, const char *path)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_load(uni20_stream *stream, uni20_tensor *tensor,
                                   uni20_checkpoint *checkpoint, const char *name,
                                   uni20_order order)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_get_integer(int64_t *value, uni20_checkpoint *checkpoint,
                                          const char *name)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_get_real(double *value, uni20_checkpoint *checkpoint,
                                       const char *name)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_get_text(uni20_checkpoint_text *text, uni20_checkpoint *checkpoint,
                                       const char *name)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_save_sym(uni20_stream *stream, uni20_checkpoint *checkpoint,
                                       const char *name, uni20_sym_tensor tensor)
{
    return refuse(__func__);
}

uni20_status uni20_checkpoint_load_sym(uni20_stream *stream, uni20_sym_tensor *tensor,
                                       uni20_checkpoint *checkpoint, const char *name)
{
    return refuse(__func__);
}
/* NOLINTEND(misc-unused-parameters) */
