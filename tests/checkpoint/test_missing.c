/* A build without HDF5. */
#include <uni20/checkpoint.h>

#include "tests/support/tap.h"

TEST(a_build_without_hdf5_says_so)
{
    uni20_checkpoint *file = NULL;
    CHECK_FAILS(uni20_checkpoint_create(&file, "x.h5"), UNI20_ERROR_UNSUPPORTED, "without HDF5");
    CHECK_FAILS(uni20_checkpoint_open(&file, "x.h5"), UNI20_ERROR_UNSUPPORTED, "without HDF5");
    CHECK_OK(uni20_checkpoint_close(file));
}
