/* How a sweep's kernel loads operands, calls the function under test and stores its results.
 *
 * The host writes one line an operation, such as
 *     MAP2(fmax, float, VECTOR(0, float), SCALAR(1, float))
 * and puts it into kernel.cl once for each vector width. Operand k of all inputs lies in plane k of `in`,
 * result k in plane k of `out`. WIDTH is the vector width, and SUFFIX the same, but empty for 1. */

#define VECTOR_OF(T) JOIN(T, SUFFIX)
#define IN(k, T) ((global const T *)(in + (k) * (size_t)plane))
#define OUT(k, T) ((global T *)(out + (k) * (size_t)plane))

/* Each lane is an input of its own. kernel.cl defines LOAD and STORE. */
#define VECTOR(k, T) LOAD(T, IN(k, T))
#define SCALAR(k, T) (IN(k, T)[i * WIDTH])

#define MAP1(f, R, a) STORE(R, OUT(0, R), f(a))
#define MAP2(f, R, a, b) STORE(R, OUT(0, R), f(a, b))
#define MAP3(f, R, a, b, c) STORE(R, OUT(0, R), f(a, b, c))
#define MAP4(f, R, a, b, c, d) STORE(R, OUT(0, R), f(a, b, c, d))

/* A second result through a pointer. It starts as the poison, so that a missing store shows. */
#define POINTER1(f, R, S, a) VECTOR_OF(S) second = LOAD(S, OUT(1, S)); STORE(R, OUT(0, R), f(a, &second)); STORE(S, OUT(1, S), second)
#define POINTER2(f, R, S, a, b) VECTOR_OF(S) second = LOAD(S, OUT(1, S)); STORE(R, OUT(0, R), f(a, b, &second)); STORE(S, OUT(1, S), second)

/* half as a storage format. The operand or result is addressed, not loaded. */
#define LOAD_HALF(f, R, a) STORE(R, OUT(0, R), f(i, IN(0, half)))
#define STORE_HALF(f, R, a) f(a, i, OUT(0, half))

/* An input is whole vectors: their components lie in planes k, k + 1 and so on. */
#define PARTS_1(k, T) IN(k, T)[i]
#define PARTS_2(k, T) PARTS_1(k, T), PARTS_1(k + 1, T)
#define PARTS_3(k, T) PARTS_2(k, T), PARTS_1(k + 2, T)
#define PARTS_4(k, T) PARTS_2(k, T), PARTS_2(k + 2, T)
#define PARTS_8(k, T) PARTS_4(k, T), PARTS_4(k + 4, T)
#define PARTS_16(k, T) PARTS_8(k, T), PARTS_8(k + 8, T)
#define WHOLE(k, T) ((VECTOR_OF(T))(JOIN(PARTS_, WIDTH)(k, T)))

#define SCATTER_1(R, v) OUT(0, R)[i] = v
#define SCATTER_2(R, v) OUT(0, R)[i] = v.x; OUT(1, R)[i] = v.y
#define SCATTER_3(R, v) SCATTER_2(R, v); OUT(2, R)[i] = v.z
#define SCATTER_4(R, v) SCATTER_3(R, v); OUT(3, R)[i] = v.w

#define TO_SCALAR1(f, R, a) OUT(0, R)[i] = f(a)
#define TO_SCALAR2(f, R, a, b) OUT(0, R)[i] = f(a, b)
#define TO_VECTOR1(f, R, a) VECTOR_OF(R) whole = f(a); JOIN(SCATTER_, WIDTH)(R, whole)
#define TO_VECTOR2(f, R, a, b) VECTOR_OF(R) whole = f(a, b); JOIN(SCATTER_, WIDTH)(R, whole)

/* A quick run packs many operations into one kernel, because compiling is what it costs. They stand on
 * shelves of 16: some compilers turn a switch into nested branches, and can nest only so deep. */
#define PACKED(cases) switch (which / 16) { case 0: switch (which % 16) { cases } }
#define NEXT_SHELF(number) } break; case number: switch (which % 16) {
#define CASE(number, operation) case number % 16: { operation; } break;
