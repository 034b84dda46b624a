/* For the vector tests. */

#if N == 1
#define OF_N(name) name
#else
#define OF_N(name) JOIN(name, N)
#endif

/* The integer types of T's size. */
#define SIGNED_8 char
#define SIGNED_16 short
#define SIGNED_32 int
#define SIGNED_64 long
#define S JOIN(SIGNED_, T_BITS)
#define U JOIN(u, S)

/* Append a vector's components at `o`, one by one. */
#define PUT1(v) *o++ = (v);
#define PUT2(v) *o++ = (v).s0; *o++ = (v).s1;
#define PUT3(v) PUT2(v) *o++ = (v).s2;
#define PUT4(v) PUT3(v) *o++ = (v).s3;
#define PUT8(v) PUT4(v) *o++ = (v).s4; *o++ = (v).s5; *o++ = (v).s6; *o++ = (v).s7;
#define PUT16(v) PUT8(v) *o++ = (v).s8; *o++ = (v).s9; *o++ = (v).sa; *o++ = (v).sb; \
                 *o++ = (v).sc; *o++ = (v).sd; *o++ = (v).se; *o++ = (v).sf;
#define PUT(n, value) { const JOIN(T, JOIN(SUFFIX_, n)) put = (value); JOIN(PUT, n)(put) }
#define SUFFIX_1
#define SUFFIX_2 2
#define SUFFIX_3 3
#define SUFFIX_4 4
#define SUFFIX_8 8
#define SUFFIX_16 16

/* A constant whose components count up from k. */
#define RAMP1(k) (T)(k)
#define RAMP2(k) RAMP1(k), RAMP1(k + 1)
#define RAMP3(k) RAMP2(k), RAMP1(k + 2)
#define RAMP4(k) RAMP2(k), RAMP2(k + 2)
#define RAMP8(k) RAMP4(k), RAMP4(k + 4)
#define RAMP16(k) RAMP8(k), RAMP8(k + 8)
#define RAMP(k) (TN)(JOIN(RAMP, N)(k))

/* Loads and stores. Each work-item has a row of scalars in each address space, and takes the vector number
 * at.y, counted from the scalar at.x. VIA(space, pointer) is the pointer that the built-in gets. */

#define ROW 80
#define MOST_GROUP 8

#define LOADS(name, STORED, LOAD, VIA) \
    kernel void name(global T *out, global const STORED *in, global const uint2 *places, \
                     constant STORED *table) { \
        local STORED rows[MOST_GROUP * ROW] __attribute__((aligned(32))); \
        const uint2 at = places[get_global_id(0)]; \
        global T *o = out + get_global_id(0) * 4 * N; \
        local STORED *near = rows + get_local_id(0) * ROW; \
        STORED own[ROW] __attribute__((aligned(32))); \
        for (int k = 0; k < ROW; k++) \
            own[k] = near[k] = in[k]; \
        PUT(N, LOAD(at.y, VIA(global, in + at.x))) \
        PUT(N, LOAD(at.y, VIA(local, near + at.x))) \
        PUT(N, LOAD(at.y, VIA(private, own + at.x))) \
        PUT(N, LOAD(at.y, (constant POINTEE *)(table + at.x))) \
    }

#define STORES(name, STORED, STORE, VIA) \
    kernel void name(global STORED *out, global const TN *in, global const uint2 *places) { \
        local STORED rows[MOST_GROUP * ROW] __attribute__((aligned(32))); \
        const uint2 at = places[get_global_id(0)]; \
        const TN value = in[get_global_id(0)]; \
        global STORED *far = out + get_global_id(0) * 3 * ROW; \
        local STORED *near = rows + get_local_id(0) * ROW; \
        STORED own[ROW] __attribute__((aligned(32))); \
        for (int k = 0; k < ROW; k++) { \
            near[k] = far[ROW + k]; \
            own[k] = far[2 * ROW + k]; \
        } \
        STORE(value, at.y, VIA(global, far + at.x)); \
        STORE(value, at.y, VIA(local, near + at.x)); \
        STORE(value, at.y, VIA(private, own + at.x)); \
        for (int k = 0; k < ROW; k++) { \
            far[ROW + k] = near[k]; \
            far[2 * ROW + k] = own[k]; \
        } \
    }

/* Every built-in that has a second result stores it: three in reals[], and three in wholes[]. That of lgamma_r is
 * held against the same call's with a private pointer, since math/lgamma_r judges the sign itself. */
#define STORE_SECOND_RESULTS(x, reals, wholes) \
    (void)fract(x, reals); \
    (void)modf(x, reals + 1); \
    (void)sincos(x, reals + 2); \
    reals[2] = rint(reals[2] * (T)64); \
    (void)frexp(x, wholes); \
    (void)remquo(x, (TN)((T)0.3125f), wholes + 1); \
    (void)lgamma_r(x, wholes + 2); \
    OF_N(int) private_sign; \
    (void)lgamma_r(x, &private_sign); \
    wholes[2] += 1 - private_sign;
