/* The kernel of a sweep. The host defines NAME, WIDTH, SUFFIX and OPERATIONS before each copy of this file. */

#if WIDTH == 3 /* a vector of three takes the room of four, but the planes have no gaps */
#define LOAD(T, p) vload3(i, p)
#define STORE(T, p, value) vstore3(value, i, p)
#else
#define LOAD(T, p) (((global const VECTOR_OF(T) *)(p))[i])
#define STORE(T, p, value) ((global VECTOR_OF(T) *)(p))[i] = (value)
#endif

kernel void NAME(global const uchar *in, global uchar *out, uint plane, uint which) {
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    OPERATIONS;
}

#undef LOAD
#undef STORE
#undef NAME
#undef WIDTH
#undef SUFFIX
#undef OPERATIONS
