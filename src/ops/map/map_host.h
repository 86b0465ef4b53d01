/* Runs an elementwise operation on the host device, a cache-sized tile at a time. */
#ifndef UNI20_OPS_MAP_HOST_H
#define UNI20_OPS_MAP_HOST_H

#include "driver/driver.h"
#include <uni20/kernel/map_params.h>

/* An operation's loop and arguments, before any choice of kernel. */
typedef struct uni20__map_work {
    uni20__map_arguments arguments;
    uni20__map_routine *routine; /* for the host device */
    uni20__loop loop;            /* last, so that a launch copies only the axes in use */
} uni20__map_work;

/* A launch whose parameters are `work`. The loop is not empty. */
uni20__launch uni20__map_host_launch(const uni20__map_work *work);

#endif
