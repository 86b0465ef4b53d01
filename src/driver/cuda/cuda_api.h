/* Reaching CUDA: driver calls without linking libcuda, and errors as statuses. */
#ifndef UNI20_DRIVER_CUDA_API_H
#define UNI20_DRIVER_CUDA_API_H

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <uni20/status.h>

/* What the runtime lacks, and the calls of a lease, which are quicker without it. The types are
 * those of CUDA 12.0, whatever toolkit builds this. */
typedef struct uni20__cuda_api {
    CUresult (*context_get)(CUcontext *);
    CUresult (*context_set)(CUcontext);
    CUresult (*primary_retain)(CUcontext *, CUdevice);
    CUresult (*primary_release)(CUdevice);
    CUresult (*primary_state)(CUdevice, unsigned *, int *);
    CUresult (*stream_context)(CUstream, CUcontext *);
    CUresult (*stream_is_capturing)(CUstream, CUstreamCaptureStatus *);
    CUresult (*stream_query)(CUstream);
    CUresult (*stream_wait_event)(CUstream, CUevent, unsigned);
    CUresult (*event_record)(CUevent, CUstream);
    CUresult (*event_query)(CUevent);
    CUresult (*launch_kernel)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,
                              unsigned, unsigned, CUstream, void **, void **);
    CUresult (*launch_configured)(const CUlaunchConfig *, CUfunction, void **, void **);
    CUresult (*count_clusters)(int *, CUfunction, const CUlaunchConfig *);
    CUresult (*pointer_attributes)(unsigned, CUpointer_attribute *, void **, CUdeviceptr);
} uni20__cuda_api;

/* Good once uni20__cuda_load() has succeeded. */
extern uni20__cuda_api uni20__cu;

/* Starts CUDA, and counts its devices. UNI20_ERROR_NO_DEVICE says why there is none. */
uni20_status uni20__cuda_load(int *devices);
bool uni20__cuda_is_started(void);

/* Sets the message for a failed call. The runtime and the driver number their errors alike. */
__attribute__((cold)) uni20_status uni20__cuda_fail(int error, const char *call);

static inline uni20_status uni20__cuda_driver_status(CUresult error, const char *call)
{
    return error ? uni20__cuda_fail((int)error, call) : UNI20_OK;
}

/* Also clears the runtime's last error, which the caller would take for its own. */
uni20_status uni20__cuda_runtime_status(cudaError_t error, const char *call);

/* Call the runtime or the driver, and give a status. */
#define UNI20__CUDA(function, ...) uni20__cuda_runtime_status(function(__VA_ARGS__), #function)
#define UNI20__CU(member, ...) uni20__cuda_driver_status(uni20__cu.member(__VA_ARGS__), #member)

#endif
