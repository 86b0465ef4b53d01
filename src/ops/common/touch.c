#include "ops/common/touch.h"

void (*uni20__touch_hook)(uni20_stream *stream, const void *start, size_t bytes, bool write);

void uni20__touch_loop(uni20_stream *stream, const uni20__loop *loop)
{
    for (int k = 0; k < loop->operands; ++k) {
        int64_t begin = 0, end = loop->element_sizes[k];
        for (int a = 0; a < loop->rank; ++a) {
            const int64_t reach = (loop->axes[a].extent - 1) * loop->axes[a].strides[k];
            if (reach < 0)
                begin += reach;
            else
                end += reach;
        }
        uni20__touch_hook(stream, loop->data[k] + begin, (size_t)(end - begin), k == 0);
    }
}
