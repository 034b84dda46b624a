/* Changes the type of a value. The host defines F, the floating type of T's size, if the device has one; and
 * TYPES(X), with X(type, number) for each type that the device has. */

#if HAS(reinterpret)
#define AS(type, value) JOIN(as_, type)(value)
#define REINTERPRET(type) { \
        global type *o = (global type *)next; \
        const OF_N(type) v = AS(OF_N(type), x); \
        JOIN(PUT, N)(v) \
        next += N; \
    }

kernel void reinterpret(global U *out, global const TN *in, uint each) {
    global U *next = out + each * get_global_id(0);
    const TN x = in[get_global_id(0)];
    REINTERPRET(S)
    REINTERPRET(U)
#ifdef F
    REINTERPRET(F)
#endif
#if N == 4
    global U *o = next;
    const JOIN(U, 3) three = AS(JOIN(U, 3), x);
    PUT3(three)
#endif
}
#endif

#if HAS(cast)
#define PARAMETER(type, number) , global OF_N(type) *to_##number
/* A cast, an assignment, and a bool. */
#define CAST(type, number) \
    to_##number[3 * i] = (OF_N(type))x[number]; \
    to_##number[3 * i + 1] = x[number]; \
    to_##number[3 * i + 2] = (OF_N(type))(bool)x[number];

kernel void cast(global const T *in, uint each TYPES(PARAMETER)) {
    const size_t i = get_global_id(0);
    global const T *x = in + each * i;
    TYPES(CAST)
}
#endif
