#include <uni20/scalar.h>

uni20_scalar uni20_host_scalar(double re, double im)
{
    return (uni20_scalar){.re = re, .im = im};
}

uni20_scalar uni20_device_scalar(const uni20_tensor *tensor)
{
    return uni20_device_scalar_times(tensor, 1, 0);
}

uni20_scalar uni20_device_scalar_times(const uni20_tensor *tensor, double re, double im)
{
    return (uni20_scalar){re, im, tensor, true};
}
