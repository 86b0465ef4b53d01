/* Every build has every call, and a program needs no DLPack header to make them. */
#include <uni20/config.h>
#include <uni20/dlpack.h>

#include "tests/support/tap.h"

static void check_answer(uni20_status status, bool built)
{
    const char *advice = UNI20_WITH_DLPACK ? "older than 1.0" : "built without DLPack";
    if (built)
        CHECK_NULL(status, "managed");
    else
        CHECK_FAILS(status, UNI20_ERROR_UNSUPPORTED, advice);
}

TEST(a_call_is_unsupported_just_if_config_h_says_that_its_form_is_missing)
{
    uni20_tensor x = UNI20_EMPTY;
    check_answer(uni20_dlpack_import(&x, NULL, NULL, NULL), UNI20_WITH_DLPACK);
    check_answer(uni20_dlpack_export_read(NULL, x, NULL), UNI20_WITH_DLPACK);
    check_answer(uni20_dlpack_export_write(NULL, x, NULL), UNI20_WITH_DLPACK);
    check_answer(uni20_dlpack_import_versioned(&x, NULL, NULL, NULL), UNI20_WITH_DLPACK_VERSIONED);
    check_answer(uni20_dlpack_export_read_versioned(NULL, x, NULL), UNI20_WITH_DLPACK_VERSIONED);
    check_answer(uni20_dlpack_export_write_versioned(NULL, x, NULL), UNI20_WITH_DLPACK_VERSIONED);
}
