/* The size and alignment of one built-in type, at every width. */

#define MISALIGNMENT(variable) (uint)((size_t)&variable % sizeof(variable))

/* Each variable follows a byte, and is written so that it must exist. */
#define DECLARE(type, n) \
    local char local_byte_##n; \
    local type local_##n; \
    constant char constant_byte_##n = 1; \
    constant type constant_##n = (type)(1);
#define MEASURE(type, n) { \
        volatile char byte = constant_byte_##n; \
        volatile type own = constant_##n; \
        struct { char before; type after; } both; \
        local_byte_##n = byte; \
        local_##n = own; \
        *o++ = sizeof(type); \
        *o++ = vec_step(type); \
        *o++ = (uint)((char *)&both.after - (char *)&both); \
        *o++ = MISALIGNMENT(own); \
        *o++ = MISALIGNMENT(local_##n); \
        *o++ = MISALIGNMENT(constant_##n); \
    }
#define WIDTHS(X) X(T, 1) X(JOIN(T, 2), 2) X(JOIN(T, 3), 3) X(JOIN(T, 4), 4) X(JOIN(T, 8), 8) X(JOIN(T, 16), 16)

/* `given` follows an argument of one byte of local memory. */
kernel void alignment(global uint *o, local char *byte_given, local JOIN(T, 16) *given) {
    WIDTHS(DECLARE)
    WIDTHS(MEASURE)
    *byte_given = 0;
    *given = (T)0;
    *o = MISALIGNMENT(*given);
}
