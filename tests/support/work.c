#include "work.h"

#include <inttypes.h>
#include <stdlib.h>

#include "backend.h"
#include "fixture.h"

static int64_t words_in(const uni20_access *access)
{
    return uni20_access_size_bytes(access) / (int64_t)sizeof(uint32_t);
}

static void run(uni20_stream *stream, job work)
{
    backend_of(uni20_stream_device(stream))->run(stream, work);
}

void work_set_memory(uni20_stream *stream, void *to, int64_t count, uint32_t value)
{
    run(stream, (job){to, NULL, value, count});
}

void work_set(uni20_stream *stream, const uni20_access *to, uint32_t value)
{
    if (CHECK(uni20_access_is_live(to)))
        work_set_memory(stream, to->span.data, words_in(to), value);
}

void work_add(uni20_stream *stream, const uni20_access *to, uint32_t value)
{
    if (CHECK(uni20_access_is_live(to)))
        run(stream, (job){to->span.data, to->span.data, value, words_in(to)});
}

void work_copy(uni20_stream *stream, const uni20_access *to, const uni20_access *from)
{
    if (CHECK(uni20_access_is_live(to)) && CHECK_EQ(words_in(from), words_in(to)))
        run(stream, (job){to->span.data, from->span.data, 0, words_in(to)});
}

static void leased_write(uni20_stream *stream, uni20_buffer to, uint32_t value,
                         void (*work)(uni20_stream *, const uni20_access *, uint32_t))
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, to, stream));
    work(stream, &access, value);
    CHECK_OK(uni20_release(&access));
}

void leased_set(uni20_stream *stream, uni20_buffer to, uint32_t value)
{
    leased_write(stream, to, value, work_set);
}

void leased_add(uni20_stream *stream, uni20_buffer to, uint32_t value)
{
    leased_write(stream, to, value, work_add);
}

void leased_copy(uni20_stream *stream, uni20_buffer to, uni20_buffer from)
{
    uni20_access input, output;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&input, from, stream));
    CHECK_OK(uni20_acquire_buffer_write_access_async(&output, to, stream));
    work_copy(stream, &output, &input);
    CHECK_OK(uni20_release(&output));
    CHECK_OK(uni20_release(&input));
}

void leased_read(uni20_stream *stream, uni20_buffer from)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&access, from, stream));
    CHECK_OK(uni20_release(&access));
}

bool access_is_empty(const uni20_access *access)
{
    uni20_access copy = *access;
    return !uni20_access_is_live(access) && !access->span.data && uni20_release(&copy) == UNI20_OK;
}

void memory_peek(void *to, const void *from, size_t bytes)
{
    backend_of(test_device())->peek(to, from, bytes);
}

bool memory_holds(const void *memory, int64_t count, uint32_t value)
{
    if (!memory || count == 0)
        return false;
    uint32_t *words = calloc((size_t)count, sizeof *words);
    if (!words)
        tap_bail_out("out of memory");
    memory_peek(words, memory, (size_t)count * sizeof *words);
    int64_t i = 0;
    while (i < count && words[i] == value)
        ++i;
    if (i < count)
        tap_note("word %" PRId64 " is %" PRIu32 ", not %" PRIu32, i, words[i], value);
    free(words);
    return i == count;
}

bool access_holds(const uni20_access *access, uint32_t value)
{
    return memory_holds(uni20_access_data(access), words_in(access), value);
}

bool buffer_holds(uni20_buffer buffer, uint32_t value)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, buffer));
    bool holds = access_holds(&access, value);
    CHECK_OK(uni20_release(&access));
    return holds;
}
