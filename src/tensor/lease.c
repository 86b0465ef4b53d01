/* Leases on tensors, alone and in groups. */
#include "tensor/lease.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "tensor/check.h"

enum {
    SMALL_GROUP = 16
};

typedef char role_text[sizeof "requests[9223372036854775807]"];

static const role_text small_group_roles[SMALL_GROUP] = {
    "requests[0]",  "requests[1]",  "requests[2]",  "requests[3]",  "requests[4]",  "requests[5]",
    "requests[6]",  "requests[7]",  "requests[8]",  "requests[9]",  "requests[10]", "requests[11]",
    "requests[12]", "requests[13]", "requests[14]", "requests[15]",
};

/* Requests, and room for one claim and one placement each. */
typedef struct group {
    const uni20_request *requests;
    int64_t count;
    const role_text *roles;
    uni20__claim *claims;
    uni20__placed *placed;
    bool consume;
} group;

static uni20_status element_check(const uni20_request *request, int64_t element_size,
                                  const void *data, const char *role)
{
    if (request->element_size != 0 && request->element_size != element_size)
        return uni20__fail(UNI20_ERROR_DTYPE,
                           "%s has elements of %" PRId64 " bytes, but %" PRId64 " are needed", role,
                           element_size, request->element_size);
    if (request->alignment != 0 && (uintptr_t)data % (uintptr_t)request->alignment != 0)
        return uni20__fail(UNI20_ERROR_MISALIGNED,
                           "%s is at %p, but its elements need a multiple of %" PRId64, role, data,
                           request->alignment);
    return UNI20_OK;
}

static uni20_status buffer_request_check(const uni20_request *request, const char *role)
{
    /* The core checks the handle, so an untyped request needs no second look-up. */
    if (request->element_size == 0 && request->alignment == 0)
        return UNI20_OK;
    uni20__buffer_facts buffer;
    const uni20_status status = uni20__buffer_describe(&buffer, request->buffer, role);
    if (status)
        return status;
    return element_check(request, buffer.element_size, buffer.data, role);
}

static uni20_status tensor_request_check(uni20__placed *placed, const uni20_request *request,
                                         const char *role)
{
    const uni20_tensor *view = request->tensor;
    const uni20_status status = request->write
                                    ? uni20__place_output(placed, view, request->dtype, role)
                                    : uni20__place(placed, view, request->dtype, role);
    if (status)
        return status;
    return element_check(request, uni20__dtype_size(view->dtype), placed->data, role);
}

/* Narrows a lease's span from the whole buffer to the view. */
static void set_span(uni20_access *access, const uni20__placed *placed)
{
    const uni20_tensor *view = placed->view;
    uni20_mapping *mapping = &access->span.mapping;
    access->span.data = placed->data;
    access->span.conjugate = view->conjugate;
    access->lease.element_size = uni20__dtype_size(view->dtype);
    mapping->size = placed->size;
    mapping->rank = view->rank;
    for (int axis = 0; axis < view->rank; ++axis) {
        mapping->extents[axis] = view->extents[axis];
        mapping->strides[axis] = view->strides[axis];
    }
}

static uni20_status claim(const group *g, int64_t i)
{
    const uni20_request *request = &g->requests[i];
    uni20__claim *made = &g->claims[i];
    made->handle = request->tensor ? request->tensor->buffer : request->buffer;
    made->write = request->write;
    made->role = g->roles[i];
    made->access = request->access;
    return request->tensor ? tensor_request_check(&g->placed[i], request, made->role)
                           : buffer_request_check(request, made->role);
}

static uni20_status acquire(const group *g, uni20_stream *const *stream)
{
    uni20_status status = stream && !*stream ? uni20__fail_null("stream") : UNI20_OK;
    for (int64_t i = 0; i < g->count && !status; ++i)
        status = claim(g, i);
    if (!status)
        status = uni20__acquire(g->claims, g->count, stream ? *stream : NULL, g->consume);
    for (int64_t i = 0; i < g->count && !status; ++i)
        if (g->requests[i].tensor)
            set_span(g->requests[i].access, &g->placed[i]);
    return status;
}

/* Empties the access first, so that it is empty after any failure. */
static uni20_status begin_one(const char *call, uni20_access *access)
{
    if (access)
        uni20__access_clear(access);
    const uni20_status status = uni20__enter(call);
    return !status && !access ? uni20__fail_null("access") : status;
}

static uni20_status acquire_one(const uni20_request *request, uni20_stream *const *stream,
                                bool consume)
{
    static const role_text tensor_role = "tensor", buffer_role = "buffer";
    uni20__claim one_claim;
    uni20__placed placed = {0};
    const role_text *role = request->tensor ? &tensor_role : &buffer_role;
    return acquire(&(group){request, 1, role, &one_claim, &placed, consume}, stream);
}

uni20_status uni20__lease_one(const char *call, const uni20_request *request,
                              uni20_stream *const *stream)
{
    const uni20_status status = begin_one(call, request->access);
    return status ? status : acquire_one(request, stream, false);
}

uni20_status uni20__lease_owning(const char *call, uni20_access *access, uni20_tensor *tensor,
                                 uni20_dtype dtype, uni20_stream *const *stream)
{
    const uni20_request request = {.access = access, .tensor = tensor, .dtype = dtype};
    uni20_status status = begin_one(call, access);
    if (!status)
        status = tensor ? uni20__owner_check(tensor) : uni20__fail_null("tensor");
    if (!status)
        status = acquire_one(&request, stream, true);
    if (!status)
        *tensor = (uni20_tensor){0};
    return status;
}

static uni20_status list_check(const uni20_request *requests, int64_t count)
{
    if (count < 0)
        return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT, "count is %" PRId64, count);
    return count > 0 && !requests ? uni20__fail_null("requests") : UNI20_OK;
}

/* Empties each access, and leaves in it the index of its last request: a request that then finds
 * another index shares its access. */
static uni20_status begin_group(const char *call, const uni20_request *requests, int64_t count)
{
    for (int64_t i = 0; requests && i < count; ++i) {
        if (requests[i].access) {
            uni20__access_clear(requests[i].access);
            requests[i].access->lease.slot = i;
        }
    }
    uni20_status status = uni20__enter(call);
    if (!status)
        status = list_check(requests, count);
    for (int64_t i = 0; i < count && !status; ++i) {
        const uni20_access *access = requests[i].access;
        if (!access)
            return uni20__fail(UNI20_ERROR_NULL_ARGUMENT, "requests[%" PRId64 "].access is NULL",
                               i);
        if (access->lease.slot != i)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "requests[%" PRId64 "] and requests[%" PRId64 "] share an access", i,
                               access->lease.slot);
    }
    return status;
}

static uni20_status acquire_large_group(const uni20_request *requests, int64_t count,
                                        uni20_stream *const *stream)
{
    const size_t each = sizeof(uni20__claim) + sizeof(uni20__placed) + sizeof(role_text);
    uni20__claim *claims = uni20__malloc((size_t)count, each);
    if (!claims)
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20__placed *placed = (void *)(claims + count);
    void *names = placed + count;
    role_text *roles = names;
    for (int64_t i = 0; i < count; ++i)
        (void)snprintf(roles[i], sizeof roles[i], "requests[%" PRIu64 "]", (uint64_t)i);
    const uni20_status status =
        acquire(&(group){requests, count, names, claims, placed, false}, stream);
    uni20__free(claims);
    return status;
}

static uni20_status lease_group(const char *call, const uni20_request *requests, int64_t count,
                                uni20_stream *const *stream)
{
    const uni20_status status = begin_group(call, requests, count);
    if (status)
        return status;
    if (count > SMALL_GROUP)
        return acquire_large_group(requests, count, stream);
    uni20__claim claims[SMALL_GROUP];
    uni20__placed placed[SMALL_GROUP];
    return acquire(&(group){requests, count, small_group_roles, claims, placed, false}, stream);
}

uni20_request uni20_request_read(uni20_access *access, const uni20_tensor *tensor)
{
    return (uni20_request){.access = access, .tensor = tensor};
}

uni20_request uni20_request_write(uni20_access *access, const uni20_tensor *tensor)
{
    return (uni20_request){.access = access, .tensor = tensor, .write = true};
}

uni20_request uni20_request_buffer_read(uni20_access *access, uni20_buffer buffer)
{
    return (uni20_request){.access = access, .buffer = buffer};
}

uni20_request uni20_request_buffer_write(uni20_access *access, uni20_buffer buffer)
{
    return (uni20_request){.access = access, .buffer = buffer, .write = true};
}

uni20_status uni20_acquire_read_access_async(uni20_access *access, uni20_tensor tensor,
                                             uni20_stream *stream)
{
    const uni20_request request = uni20_request_read(access, &tensor);
    return uni20__lease_one(__func__, &request, &stream);
}

uni20_status uni20_acquire_write_access_async(uni20_access *access, uni20_tensor tensor,
                                              uni20_stream *stream)
{
    const uni20_request request = uni20_request_write(access, &tensor);
    return uni20__lease_one(__func__, &request, &stream);
}

uni20_status uni20_acquire_read_access_sync(uni20_access *access, uni20_tensor tensor)
{
    const uni20_request request = uni20_request_read(access, &tensor);
    return uni20__lease_one(__func__, &request, NULL);
}

uni20_status uni20_acquire_write_access_sync(uni20_access *access, uni20_tensor tensor)
{
    const uni20_request request = uni20_request_write(access, &tensor);
    return uni20__lease_one(__func__, &request, NULL);
}

uni20_status uni20_acquire_owning_read_access_async(uni20_access *access, uni20_tensor *tensor,
                                                    uni20_stream *stream)
{
    return uni20__lease_owning(__func__, access, tensor, 0, &stream);
}

uni20_status uni20_acquire_owning_read_access_sync(uni20_access *access, uni20_tensor *tensor)
{
    return uni20__lease_owning(__func__, access, tensor, 0, NULL);
}

uni20_status uni20_acquire_all_async(int64_t count, const uni20_request *requests,
                                     uni20_stream *stream)
{
    return lease_group(__func__, requests, count, &stream);
}

uni20_status uni20_acquire_all_sync(int64_t count, const uni20_request *requests)
{
    return lease_group(__func__, requests, count, NULL);
}

uni20_status uni20_release_all(int64_t count, const uni20_request *requests)
{
    uni20_status status = uni20__enter(__func__);
    if (!status)
        status = list_check(requests, count);
    if (status || count == 0)
        return status;
    return uni20__release_all(&requests->access, sizeof *requests, count);
}
