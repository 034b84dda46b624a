/* Picks and moves the components of vectors. */

/* So many scalars from p on, for a vector literal. */
#define LIST1(p) *(p)
#define LIST2(p) LIST1(p), LIST1(p + 1)
#define LIST3(p) LIST2(p), LIST1(p + 2)
#define LIST4(p) LIST2(p), LIST2(p + 2)
#define LIST8(p) LIST4(p), LIST4(p + 4)
#define LIST16(p) LIST8(p), LIST8(p + 8)

#if HAS(shuffle_one) || HAS(shuffle_two)
#define MASK(n) (JOIN(U, n))(JOIN(LIST, n)(masks + 16 * i))
#define FIXED_MASK (JOIN(U, 8))(1, 0, 3, 3, 6, 13, 31, 20)
#endif

#if HAS(shuffle_one)
kernel void shuffle_one(global T *out, global const TN *in, global const U *masks) {
    const size_t i = get_global_id(0);
    global T *o = out + 38 * i;
    const TN a = in[2 * i];
    PUT(2, shuffle(a, MASK(2)))
    PUT(4, shuffle(a, MASK(4)))
    PUT(8, shuffle(a, MASK(8)))
    PUT(16, shuffle(a, MASK(16)))
    PUT(8, shuffle(a, FIXED_MASK))
}
#endif

#if HAS(shuffle_two)
kernel void shuffle_two(global T *out, global const TN *in, global const U *masks) {
    const size_t i = get_global_id(0);
    global T *o = out + 38 * i;
    const TN a = in[2 * i], b = in[2 * i + 1];
    PUT(2, shuffle2(a, b, MASK(2)))
    PUT(4, shuffle2(a, b, MASK(4)))
    PUT(8, shuffle2(a, b, MASK(8)))
    PUT(16, shuffle2(a, b, MASK(16)))
    PUT(8, shuffle2(a, b, FIXED_MASK))
}
#endif

/* The host defines READS(X) and WRITES(X), with X(components, selector) for each swizzle. */

#if HAS(swizzle_read)
kernel void swizzle_read(global T *out, global const TN *in, uint each) {
    global T *o = out + each * get_global_id(0);
    const TN v = in[get_global_id(0)];
#define READ(n, selector) PUT(n, v.selector)
    READS(READ)
}
#endif

#if HAS(swizzle_write)
/* Each swizzle changes one vector in memory, and the next by way of a variable. */
kernel void swizzle_write(global TN *out, global const T *in, uint each) {
    global TN *o = out + each * get_global_id(0);
    global const T *from = in + 16 * get_global_id(0);
    TN v;
#define TAKE(n) (JOIN(T, JOIN(SUFFIX_, n)))(JOIN(LIST, n)(from))
#define WRITE(n, selector) \
    o[0].selector = TAKE(n); \
    v = o[1]; \
    v.selector = TAKE(n); \
    o[1] = v; \
    o += 2;
    WRITES(WRITE)
}
#endif
