/* Operators, and built-ins whose name depends on the type or width, spelt as functions.
 *
 * A built-in is called by its own name. To try something else in its place, define that name here:
 *     #undef exp
 *     #define exp(x) native_exp(x)
 */

#define op_add(x, y) ((x) + (y))
#define op_subtract(x, y) ((x) - (y))
#define op_multiply(x, y) ((x) * (y))
#define op_divide(x, y) ((x) / (y))
#define op_reciprocal(x) (1 / (x))
#define op_modulo(x, y) ((x) % (y))
#define op_negate(x) (-(x))

#define op_and(x, y) ((x) & (y))
#define op_or(x, y) ((x) | (y))
#define op_xor(x, y) ((x) ^ (y))
#define op_not(x) (~(x))
#define op_shift_left(x, y) ((x) << (y))
#define op_shift_right(x, y) ((x) >> (y))

#define op_equal(x, y) ((x) == (y))
#define op_not_equal(x, y) ((x) != (y))
#define op_less(x, y) ((x) < (y))
#define op_less_equal(x, y) ((x) <= (y))
#define op_greater(x, y) ((x) > (y))
#define op_greater_equal(x, y) ((x) >= (y))
#define op_logical_and(x, y) ((x) && (y))
#define op_logical_or(x, y) ((x) || (y))
#define op_logical_not(x) (!(x))
#define op_conditional(no, yes, condition) ((condition) ? (yes) : (no))

/* SIZED(convert_int, _sat_rtn) is convert_int4_sat_rtn at width 4. */
#define SIZED(stem, mode) JOIN(JOIN(stem, SUFFIX), mode)
