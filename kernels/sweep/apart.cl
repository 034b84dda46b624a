/* APART(operations), as the OPERATIONS of kernel.cl, ends the kernel with a call of a function that holds them.
 * A driver that compiles several copies of every kernel then compiles the operations once. */

#define APART_FUNCTION \
    __attribute__((noinline)) void JOIN(NAME, _operations)( \
        global const uchar *in, global uchar *out, uint plane, uint which, size_t i)

#define APART(operations) \
    APART_FUNCTION; \
    JOIN(NAME, _operations)(in, out, plane, which, i); \
    } \
    APART_FUNCTION { \
    operations
