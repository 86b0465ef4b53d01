/** @file
 * Accessors, which reach an element through a span's pointer, and typed leases for your own
 * element types.
 *
 * A typed access is a union of two members. `span` has a typed pointer, which is const under a read
 * lease. `any` is the same lease as an untyped uni20_access. The release and query calls of
 * access.h accept a typed access directly.
 */
#ifndef UNI20_ELEMENT_H
#define UNI20_ELEMENT_H

#include <uni20/tensor_access.h>

/** Gives the handle that lies `offset` elements after `handle`. A handle is the `data` pointer of a
 * typed span. */
#define uni20_accessor_offset(handle, ...) ((handle) + (__VA_ARGS__))

/** Gives the element that lies `offset` elements after `handle`, as an lvalue, which is const under
 * a read lease. This is the value in memory, even if the view is conjugated. */
#define uni20_accessor_access(handle, ...) (*uni20_accessor_offset(handle, __VA_ARGS__))

/** Declares typed leases for buffers of your own trivially copyable type. Use it at file scope:
 *
 *     UNI20_DECLARE_ELEMENT(particle, struct particle);
 *
 * That example declares the following names, each with the suffix `_particle`:
 *
 * - The types `uni20_element`, `uni20_read_span`, `uni20_write_span`, `uni20_read_access` and
 *   `uni20_write_access`.
 * - `uni20_read_at(&span, indices)` and `uni20_write_at(&span, indices)`, which return a pointer to
 *   one element, in host code and in kernels.
 * - `uni20_request_buffer_read`, `uni20_request_buffer_write` and the four calls
 *   `uni20_acquire_buffer_{read,write}_access_{async,sync}`. The acquire returns UNI20_ERROR_DTYPE
 *   if the buffer's elements have another size, and UNI20_ERROR_MISALIGNED if the buffer is not
 *   aligned for the type. */
#define UNI20_DECLARE_ELEMENT(name, ...)                                                           \
    typedef __VA_ARGS__ uni20_element_##name;                                                      \
    UNI20__DECLARE_ACCESS(read, name, const)                                                       \
    UNI20__DECLARE_ACCESS(write, name, )                                                           \
    UNI20__DECLARE_BUFFER_ACQUIRES(read, name)                                                     \
    UNI20__DECLARE_BUFFER_ACQUIRES(write, name)                                                    \
    UNI20__REQUIRE_PLAIN_DATA(uni20_element_##name)

/** @cond */
#ifdef __cplusplus
#define UNI20__ALIGNOF(type) alignof(type)
#define UNI20__REQUIRE_PLAIN_DATA(type)                                                            \
    static_assert(__is_trivially_copyable(type), "elements must be trivially copyable")
#else
#define UNI20__ALIGNOF(type) _Alignof(type)
#define UNI20__REQUIRE_PLAIN_DATA(type) _Static_assert(sizeof(type) > 0, "elements need a size")
#endif
/** @endcond */

/** Internal. `any` comes first because UNI20_EMPTY is only sure to zero a union's first member. */
#define UNI20__DECLARE_ACCESS(mode, name, qualifier)                                               \
    /** A uni20_span with a typed pointer. */                                                      \
    typedef struct uni20_##mode##_span_##name {                                                    \
        /** The element whose indices are all zero. */                                             \
        qualifier uni20_element_##name *data;                                                      \
        /** The view's values are the conjugates of what memory holds. */                          \
        bool conjugate;                                                                            \
        /** The extents and the strides. */                                                        \
        uni20_mapping mapping;                                                                     \
    } uni20_##mode##_span_##name;                                                                  \
    /** A uni20_access with a typed span. */                                                       \
    typedef union uni20_##mode##_access_##name {                                                   \
        /** The same lease, untyped. */                                                            \
        uni20_access any;                                                                          \
        /** The span, valid until the release. */                                                  \
        uni20_##mode##_span_##name span;                                                           \
    } uni20_##mode##_access_##name;                                                                \
    /** Points to the element in memory at `indices`, which are not checked. */                    \
    UNI20_INLINE qualifier uni20_element_##name *uni20_##mode##_at_##name(                         \
        const uni20_##mode##_span_##name *span, const int64_t *indices)                            \
    {                                                                                              \
        return uni20_accessor_offset(span->data, uni20_mapping_offset(&span->mapping, indices));   \
    }

/** @cond */
#define UNI20__DECLARE_BUFFER_ACQUIRES(mode, name)                                                 \
    UNI20__HOST_INLINE uni20_request uni20_request_buffer_##mode##_##name(                         \
        uni20_##mode##_access_##name *access, uni20_buffer buffer)                                 \
    {                                                                                              \
        uni20_request request = uni20_request_buffer_##mode((uni20_access *)access, buffer);       \
        request.element_size = (int64_t)sizeof(uni20_element_##name);                              \
        request.alignment = (int64_t)UNI20__ALIGNOF(uni20_element_##name);                         \
        return request;                                                                            \
    }                                                                                              \
    UNI20__HOST_INLINE uni20_status uni20_acquire_buffer_##mode##_access_async_##name(             \
        uni20_##mode##_access_##name *access, uni20_buffer buffer, uni20_stream *stream)           \
    {                                                                                              \
        const uni20_request request = uni20_request_buffer_##mode##_##name(access, buffer);        \
        return uni20_acquire_all_async(1, &request, stream);                                       \
    }                                                                                              \
    UNI20__HOST_INLINE uni20_status uni20_acquire_buffer_##mode##_access_sync_##name(              \
        uni20_##mode##_access_##name *access, uni20_buffer buffer)                                 \
    {                                                                                              \
        const uni20_request request = uni20_request_buffer_##mode##_##name(access, buffer);        \
        return uni20_acquire_all_sync(1, &request);                                                \
    }
/** @endcond */

#endif
