/* Seeded random views, and the plain loops that say what an operation on them must give. Nothing
 * here uses the library's view calls or its planner. */
#ifndef TESTS_SUPPORT_VIEWS_H
#define TESTS_SUPPORT_VIEWS_H

#include <uni20/tensor.h>

#include "random.h"

UNI20__BEGIN_DECLS

/* Zeroed memory, for free(). Ends the program if there is none. */
void *test_allocate(size_t bytes);

/* Lists for C. All but the first are two arguments: a count and an array. */
#define INT64S(...) ((const int64_t[]){__VA_ARGS__})
#define EXTENTS(...) (int)(sizeof INT64S(__VA_ARGS__) / sizeof(int64_t)), INT64S(__VA_ARGS__)
#define NUMBERS(...) EXTENTS(__VA_ARGS__)
#define AXES(...)                                                                                  \
    (int)(sizeof((const int[]){__VA_ARGS__}) / sizeof(int)), ((const int[]){__VA_ARGS__})

typedef struct shape {
    int rank;
    int64_t extents[UNI20_MAX_RANK];
} shape;

shape shape_of(int rank, const int64_t *extents);
int64_t shape_size(const shape *of);

/* Has at most `most` elements, and is sometimes empty. Many extents lie around powers of two. */
shape random_shape(rng *random, int64_t most);

uni20_dtype random_dtype(rng *random);

/* A view with no buffer yet, and the elements that a buffer needs to give it guards on both sides.
 * It is permuted, padded, stepped and reversed at random, and has wild strides where they do not
 * matter. An input may be broadcast and conjugated too. */
uni20_tensor random_layout(int64_t *storage, rng *random, uni20_dtype dtype, const shape *of,
                           bool input);

/* A buffer of random values, and a host mirror of what it must hold. */
typedef struct arena {
    uni20_stream *stream;
    uni20_tensor whole; /* rank 1 */
    char *mirror;
} arena;

arena arena_create(rng *random, uni20_stream *stream, uni20_dtype dtype, int64_t size);

/* A new arena, and a random_layout() in it. */
uni20_tensor random_view(arena *made, rng *random, uni20_stream *stream, uni20_dtype dtype,
                         const shape *of, bool input);

/* Whether every byte of the buffer equals the mirror's. Prints the first element that does not. */
bool arena_matches(const arena *of);

void arena_destroy(arena *of);

int64_t view_size(const uni20_tensor *view);
size_t view_bytes(const uni20_tensor *view);

/* The offset in its buffer of the view's n-th element in row-major order. */
int64_t view_offset(const uni20_tensor *view, int64_t n);

/* The view's values in the mirror, conjugated if it is, as a row-major array. Free it. */
void *mirror_read(const arena *of, const uni20_tensor *view);
void mirror_write(arena *of, const uni20_tensor *view, const void *array);

/* dst = src between mirrors, reading src first. */
void mirror_copy(arena *to, const uni20_tensor *dst, const arena *from, const uni20_tensor *src);

/* Copies with the library and with mirror_copy(), and checks that the two agree. */
void check_copy(uni20_stream *stream, arena *to, uni20_tensor dst, const arena *from,
                uni20_tensor src);

/* Random values from -1 to 1. Free them. */
void *random_values(rng *random, uni20_dtype dtype, int64_t count);

/* A row-major view whose real numbers count 0, 1, 2, ..., so that complex element k is
 * 2k + (2k + 1)i. It lasts until the test ends. */
uni20_tensor counting_tensor(uni20_stream *stream, uni20_dtype dtype, int rank,
                             const int64_t *extents);

/* Whether the view's real numbers, in row-major order, are these. Prints the first that is not. */
bool view_holds(uni20_stream *stream, uni20_tensor view, int count, const int64_t *numbers);

/* Prints a view's layout as a comment. */
void view_note(const char *name, const uni20_tensor *view);

UNI20__END_DECLS

#endif
