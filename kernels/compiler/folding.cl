/* Operations with literal operands, on top of sweep/forms.cl. The host writes one SITE for each literal:
 *     SITE(256, 64, MAP2(pow, float, VECTOR(0, float), LITERAL(float, (0x1p-1f))))
 * The first `items` work-items take part. The site's inputs and results start `offset` bytes into a plane. */

#define SITE(offset, items, operation) \
    if (i < items) { \
        global const uchar *site_in = in + offset; \
        global uchar *site_out = out + offset; \
        { \
            global const uchar *in = site_in; \
            global uchar *out = site_out; \
            operation; \
        } \
    }

/* `lanes` stand in parentheses: OpenCL C 1.2 has no variadic macros. */
#define LITERAL(T, lanes) ((VECTOR_OF(T))lanes)
