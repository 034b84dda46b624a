/* Fourier transforms by Stockham's passes, one for each work-group. The points stay in private memory, and
 * change hands between passes through one local array: first the real parts, then the imaginary ones. That
 * halves the local memory, and makes the compiler keep loaded values while their places are overwritten.
 *
 * roots[k] is exp(-2 pi i k / n), from the host. */

typedef JOIN(real, 2) point;

#define EACH(i, count) _Pragma("unroll") for (uint i = 0; i < (count); i++)
#define PIECES(count) (((count) + GROUP - 1) / GROUP)
/* A work-item's own element past `offset`. One that a pass of `count` has no use for reads the last. */
#define OWN(array, offset, count) (array)[(count) % GROUP ? min(me + (offset), n - 1u) : me + (offset)]

/* A work-item holds held[i] of place[i]. Past the end of a pass the place is n, and nothing is stored. */
#define EXCHANGE(radix, part) \
    EACH(i, holds) \
        if (place[i] < n) \
            parts[place[i]] = held[i].part; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    EACH(b, PIECES(n / radix)) \
        EACH(q, radix) \
            given[b * radix + q].part = OWN(parts, b * GROUP + q * (n / radix), n / radix); \
    barrier(CLK_LOCAL_MEM_FENCE)

/* Splits each of `span` transforms into `radix` shorter ones. With an even radix, opposite points have the
 * same root but for its sign, so they are added or subtracted first. */
#define PASS(radix) \
    EXCHANGE(radix, x); \
    EXCHANGE(radix, y); \
    EACH(b, PIECES(n / radix)) { \
        const uint butterfly = me + b * GROUP, start = butterfly / span * span; \
        EACH(k, radix) { \
            point sum = 0; \
            EACH(q, radix % 2 ? radix : radix / 2) { \
                const point one = given[b * radix + q], opposite = given[b * radix + (q + radix / 2) % radix]; \
                const point term = radix % 2 ? one : k % 2 ? one - opposite : one + opposite; \
                sum = add_product(sum, term, roots[k * (q * (n / radix) + start) % n]); \
            } \
            held[b * radix + k] = sum; \
            place[b * radix + k] = butterfly < n / radix ? start * radix + butterfly % span + k * span : n; \
        } \
    } \
    holds = PIECES(n / radix) * radix; \
    span *= radix;

point add_product(point sum, point a, point b) {
    sum.x += a.x * b.x;
    sum.x -= a.y * b.y;
    sum.y += a.x * b.y;
    sum.y += a.y * b.x;
    return sum;
}

#define FFT(points, passes) \
    kernel void fft_##points(uint first, uint end, global const point *in, global const point *roots, \
                             global point *out) { \
        enum { n = points, most = 16 }; \
        local real parts[n]; \
        const uint me = get_local_id(0); \
        point held[most], given[most]; \
        uint place[most], holds = PIECES(n), span = 1; \
        EACH(i, PIECES(n)) { \
            place[i] = me + i * GROUP; \
            held[i] = OWN(in + THIS_GROUP * n, i * GROUP, n); \
        } \
        passes \
        EACH(i, holds) \
            if (place[i] < n) \
                out[THIS_GROUP * n + place[i]] = held[i]; \
    }

#ifdef WITH_fft_60
FFT(60, PASS(4) PASS(3) PASS(5))
#endif
#ifdef WITH_fft_128
FFT(128, PASS(2) PASS(2) PASS(2) PASS(2) PASS(2) PASS(2) PASS(2))
#endif
#ifdef WITH_fft_243
FFT(243, PASS(3) PASS(3) PASS(3) PASS(3) PASS(3))
#endif
#ifdef WITH_fft_256
FFT(256, PASS(4) PASS(4) PASS(4) PASS(4))
#endif
#ifdef WITH_fft_512
FFT(512, PASS(8) PASS(8) PASS(8))
#endif
#ifdef WITH_fft_640
FFT(640, PASS(5) PASS(8) PASS(4) PASS(4))
#endif
#ifdef WITH_fft_1024
FFT(1024, PASS(4) PASS(4) PASS(4) PASS(4) PASS(4))
#endif
