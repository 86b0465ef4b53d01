/* The three reductions. Each step makes one pass over the tile, which applies the last step's
 * update and multiplies by the vector x that is to be reflected. The product does not wait for the
 * reflector, which differs from x only by a factor and in its first entry. So x is held without
 * that entry, whose term of the product is just the first live row or column, the *edge*.
 *
 * One exchange completes the product and passes the edge round. Every block then makes its own
 * entries of the update and of the next x. */
#ifndef UNI20_KERNELS_CONDENSE_CONDENSE_CUH
#define UNI20_KERNELS_CONDENSE_CONDENSE_CUH

#include "kernels/condense/member.cuh"

namespace uni20::condense
{

/* A -= v y^H, where y = tau A^H v. V holds v by row and y by column, and W a row of R. */
template <Role R, class T, bool Snug> __device__ void reduce(Member<UNI20__TRIANGULAR, T, Snug> &m)
{
    const int steps = m.task.steps, n = m.task.n;
    bool had_row = false, had_column = false;
    for (int k = 0;; ++k) {
        const Mailbox<T> box(k, m.mail.end);
        m.vectors_ready();
        /* This note carries nothing. It keeps the blocks from outrunning those that read them. */
        if (R == SCRIBE && k < steps)
            m.tell_all(box, {0});
        if (R == SCRIBE && had_column)
            m.template write_out<true>(V, m.a + (k - 1) * m.lda, 1);
        if (R == SCOUT && had_row)
            m.template write_out<false>(W, m.a + k - 1, m.lda);
        if (k == steps)
            return;
        had_column = m.columns.retire(k);
        const bool has_row = m.rows.holds(k), has_next = m.columns.holds(k + 1), more = k + 1 < n;
        if constexpr (R == WORKER)
            m.update_and_multiply(m.worker_warp(), m.worker_warps());
        m.template pass_done<R>();
        if (R == SCOUT && more)
            m.scout(box, has_row, has_next);
        if constexpr (R == SCRIBE)
            m.hear_all(box, {0});
        if (R == WORKER && more) {
            m.each(k + 1, [&](const Entry<T> &e) {
                const T term = e.at[X];
                if (e.terms == 1) {
                    e.at[V] = m.edge(e);
                    e.at[W] = term;
                    return;
                }
                if (!e.is_row)
                    m.send_term(box, e, term);
                if (e.is_row ? has_next : has_row)
                    box.post(e.slots, m.edge(e));
            });
            if (!m.alone)
                m.each(k + 1, [&](const Entry<T> &e) {
                    if (e.terms > 1 && e.is_row)
                        e.at[V] = box.template await<1>(e.slots, 1).single;
                    else if (e.terms > 1)
                        m.receive(box, e, W, V);
                });
        }
        if constexpr (R == REFLECTOR)
            m.template reflect<true>(box, has_row, has_row && had_column, m.a + k + k * m.lda,
                                     (T *)m.task.tau + k);
        else
            m.mail_read();
        if constexpr (R == WORKER)
            m.each(k + 1, [&](const Entry<T> &e) {
                const Scalars<T> s = m.scalars;
                const T edge = e.at[V], sum = e.at[W], v = e.at[X] * s.h.scale;
                if (e.is_row) {
                    const T y = s.h.tau * s.next.single.conj().plus(s.h.scale, s.next.sum);
                    e.at[V] = v;
                    m.set_reflected(e, k + 1, edge.plus(-v, y.conj()));
                } else {
                    const T y = s.h.tau * edge.conj().plus(s.h.scale, sum);
                    e.at[V] = y;
                    e.at[W] = edge - y.conj();
                }
            });
        had_row = m.rows.retire(k);
    }
}

/* A -= u y^H + w v^H, where y = tau A^H u from the left, and then w = tau (A - u y^H) v. By row and
 * by column, V holds u and y, and W holds w and v. */
template <Role R, class T, bool Snug> __device__ void reduce(Member<UNI20__BIDIAGONAL, T, Snug> &m)
{
    const uni20__condense_task &task = m.task;
    bool had_row = false, had_column = false;
    for (int k = 0;; ++k) {
        const Mailbox<T> box(k, m.mail.end);
        m.vectors_ready();
        if (R == SCRIBE && had_column)
            m.template write_out<true>(V, m.a + (k - 1) * m.lda, 1);
        if (R == SCRIBE && had_row)
            m.template write_out<false>(W, (T *)task.right + (k - 1) * task.ld_right, 1);
        if (k == task.steps)
            return;
        had_column = m.columns.retire(k);
        const bool has_row = m.rows.holds(k), has_next = m.columns.holds(k + 1);
        if constexpr (R == WORKER)
            m.update_and_multiply(m.worker_warp(), m.worker_warps());
        m.template pass_done<R>();
        if constexpr (R == WORKER)
            m.template complete<false>(box, k + 1, has_row, X, V);
        if constexpr (R == REFLECTOR)
            m.template reflect<true>(box, has_row, m.rank == 0, task.d + k, (T *)task.tau + k);
        else
            m.mail_read();
        if constexpr (R == WORKER)
            m.each(k + 1, [&](const Entry<T> &e) {
                const Reflector<T> h = m.scalars.h;
                const T edge = e.at[V].conj(), x = e.at[X], y = h.tau * edge.plus(h.scale, x);
                e.at[V] = e.is_row ? x * h.scale : y;
                if (!e.is_row)
                    m.set_reflected(e, k + 1, edge - y);
            });
        had_row = m.rows.retire(k);

        m.vectors_ready();
        if (k + 1 == task.n) {
            if (R == SCRIBE && had_column)
                m.template write_out<true>(V, m.a + k * m.lda, 1);
            return;
        }
        if constexpr (R == WORKER)
            m.multiply(m.worker_warp(), m.worker_warps());
        m.template pass_done<R>();
        if constexpr (R == WORKER)
            m.template complete<true>(box, k + 1, has_next, W, X);
        if constexpr (R == SCOUT) {
            const Note<T, Snug> note = m.note_across(1);
            Pair<T> y = {m.template dot<false>(V, X),
                         has_next ? m.column_entry(m.columns.live)[V] : T{0}};
            note.send(box, y, true, has_next);
            y = note.template receive<1>(box, y);
            if (m.lane == 0)
                m.scalars.next = y;
        }
        if constexpr (R == REFLECTOR)
            m.template reflect<false>(box, has_next, m.rank == 0, task.e + k,
                                      (T *)task.right_tau + k);
        else
            m.mail_read();
        if constexpr (R == WORKER)
            m.each(k + 1, [&](const Entry<T> &e) {
                const Scalars<T> s = m.scalars;
                const T u = e.at[V], x = e.at[X], next = x.plus(-u, s.next.single.conj());
                const T w = s.h.tau * next.plus(s.h.scale, e.at[W].plus(-u, s.next.sum));
                e.at[W] = e.is_row ? w : x * s.h.scale;
                if (e.is_row)
                    m.set_reflected(e, k + 1, next - w);
            });
    }
}

/* With w = tau A v - shift v, the shift and the first entry of w. */
template <class T> struct Correction {
    Real<T> shift;
    T head;

    __device__ explicit Correction(const Scalars<T> &s)
    {
        const T corner{s.next.single.re}, rest = s.h.scale * s.next.sum;
        const Real<T> inner = (s.h.scale * s.cross.re * s.h.scale.conj()).re;
        shift = s.h.tau.abs2() / 2 * (corner.re + 2 * rest.re + inner);
        head = T{-shift}.plus(s.h.tau, corner + rest);
    }
};

/* A -= v w^H + w v^H, where w = tau A v - |tau|^2 (v^H A v) v / 2. The vectors are needed by row
 * and by column, and the blocks get the same bits for both since the same code makes them. */
template <Role R, class T, bool Snug> __device__ void reduce(Member<UNI20__TRIDIAGONAL, T, Snug> &m)
{
    const uni20__condense_task &task = m.task;
    const int last = min(task.steps, task.n - 1);
    bool had_column = false;
    double diagonal = m.a->re;
    for (int k = 0;; ++k) {
        const Mailbox<T> box(k, m.mail.end);
        const bool had_row = m.rows.retire(k);
        m.vectors_ready();
        if (R == SCRIBE && had_column)
            m.template write_out<true>(V, m.a + (k - 1) * m.lda, 1);
        if (R == SCOUT && m.rank == 0 && m.lane == 0)
            task.d[k] = diagonal;
        if (k == last) {
            m.rows.live -= had_row;
            return;
        }
        had_column = m.columns.retire(k);
        const bool has_row = m.rows.holds(k + 1), has_next = m.columns.holds(k + 1);
        if constexpr (R == WORKER)
            m.update_and_multiply(m.worker_warp(), m.worker_warps());
        m.template pass_done<R>();
        if constexpr (R == SCOUT)
            m.scout(box, has_row, has_next);
        if constexpr (R == SCRIBE) {
            const T own{m.template dot<false>(X, Z).re};
            m.tell_all(box, own);
            const T cross = m.hear_all(box, own);
            if (m.lane == 0)
                m.scalars.cross = cross;
        }
        if constexpr (R == WORKER) {
            m.each(k + 2, [&](const Entry<T> &e) {
                if (m.alone) {
                    e.at[W] = e.at[Z];
                    e.at[V] = m.edge(e);
                } else if (!e.is_row) {
                    m.send_term(box, e, e.at[Z]);
                } else if (has_next) {
                    box.post(e.slots, m.edge(e));
                }
            });
            if (!m.alone)
                m.each(k + 2, [&](const Entry<T> &e) { m.receive(box, e, W, V); });
        }
        if constexpr (R == REFLECTOR)
            m.template reflect<true>(box, has_row, m.rank == 0, task.e + k, (T *)task.tau + k);
        else
            m.mail_read();
        if constexpr (R == SCOUT)
            diagonal = m.scalars.next.single.re - 2 * Correction<T>(m.scalars).head.re;
        if constexpr (R == WORKER)
            m.each(k + 2, [&](const Entry<T> &e) {
                const Scalars<T> s = m.scalars;
                const T edge = e.at[V], v = e.at[X] * s.h.scale;
                const T product = s.h.tau * edge.plus(s.h.scale, e.at[W]);
                const Correction<T> correction(s);
                const T w = product - v * correction.shift;
                e.at[V] = v;
                e.at[W] = w;
                m.set_reflected(e, k + 2, (edge - w).plus(-v, correction.head.conj()));
            });
    }
}

/* Leaves the unreduced rest of the matrix in `a`, for a later task. The pending update lacks the
 * first entries of its reflector, which no further step would need. */
template <uni20__condense_form Form, class T, bool Snug>
__device__ void hand_back(const Member<Form, T, Snug> &m)
{
    const int k = m.task.steps;
    if (Form == UNI20__BIDIAGONAL && threadIdx.x == 0 && m.columns.holds(k))
        m.column_entry(m.columns.live)[W] = {1};
    if (m.SYMMETRIC && m.warp >= WORKER)
        m.each(k, [&](const Entry<T> &e) {
            if (e.global == k) {
                e.at[V] = {1};
                e.at[W] = Correction<T>(m.scalars).head;
            }
        });
    __syncthreads();
    m.update_matrix();
    __syncthreads();
}

template <uni20__condense_form Form, class T, bool Snug>
__device__ __forceinline__ void take_part(const uni20__condense_task *given)
{
    const uni20__condense_task task = *given;
    Member<Form, T, Snug> m(task, blockIdx.x - task.first_block, shared_memory());
    __syncthreads();
    switch (m.warp) {
    case REFLECTOR:
        reduce<REFLECTOR>(m);
        break;
    case SCOUT:
        reduce<SCOUT>(m);
        break;
    case SCRIBE:
        reduce<SCRIBE>(m);
        break;
    default:
        m.each(0, [&](const Entry<T> &e) {
            if (e.is_row || m.SYMMETRIC)
                m.set_reflected(e, m.SYMMETRIC ? 1 : 0, m.a[e.global]);
        });
        reduce<WORKER>(m);
    }
    __syncthreads();
    if (uni20__condense_stops_early(&task))
        hand_back(m);
}

/* Kept apart, so that it does not cost the snug code any registers. */
template <uni20__condense_form Form, class T>
__device__ __noinline__ void take_any_part(const uni20__condense_task *task)
{
    take_part<Form, T, false>(task);
}

/* A block takes the tasks whose teams it is in, in the list's order. As all blocks keep that order
 * and are resident together, the first unfinished task can always go on. */
template <uni20__condense_form Form, class T>
__global__ void __launch_bounds__(UNI20__CONDENSE_THREADS, 1)
    condense(uni20__condense_params params)
{
    const int64_t end = params.crowd ? blockIdx.x + 1 : params.count;
    for (int64_t at = params.crowd ? blockIdx.x : 0; at < end;) {
        const int64_t probe = at + threadIdx.x % 32;
        const uni20__condense_task *seen = params.tasks + probe;
        const int found =
            __ffs(__ballot_sync(~0u, probe < end && blockIdx.x - seen->first_block <
                                                        (unsigned)uni20__condense_blocks(seen)));
        at += found ? found : 32;
        if (!found)
            continue;
        const uni20__condense_task *task = params.tasks + at - 1;
        if (uni20__condense_is_snug(Form, task, blockDim.x))
            take_part<Form, T, true>(task);
        else
            take_any_part<Form, T>(task);
    }
}

static __global__ void clear(uni20__condense_range range)
{
    const int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x;
    if (16 * i < range.bytes)
        ((uint4 *)range.start)[i] = {};
}

} // namespace uni20::condense

#endif
