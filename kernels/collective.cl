/* What the tests of sub-group and work-group functions share. A kernel makes some calls, and stores each
 * result in the next plane of `out`. Its row in suite/collective lists the same calls in the same order.
 *
 *   in      a plane of operands for each operation: see OPERAND
 *   picks   for each work-item a random number, and a predicate
 *   turn    a number that all work-items share
 *   places  what each work-item is told of its sub-group
 *
 * A plane has a value for each work-item, group after group. */

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#ifndef ATTRIBUTES
#define ATTRIBUTES
#endif

#define COLLECTIVE_ARGUMENTS global TN *out, global const TN *in, global const uint2 *picks, uint turn

#define BEGIN() \
    const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2); \
    const uint all = get_global_size(0) * get_global_size(1) * get_global_size(2); \
    const uint me = get_local_linear_id() + \
        items * (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2))); \
    const uint pick = picks[me].x; \
    const int predicate = as_int(picks[me].y); \
    const TN x = OPERAND(min); \
    uint plane = 0

enum { plane_add, plane_min, plane_max, plane_mul, plane_and, plane_or, plane_xor };
#define OPERAND(operation) in[plane_##operation * all + me]
#define PUT(result) (out[plane++ * all + me] = (result))
#define PUT_TRUTH(result) PUT((result) != 0)

/* These take the front of a function's name, such as sub_group_reduce_, and a macro that makes its
 * arguments from the operand. */
#define ALONE(value) value
#define BASIC(front, arguments) \
    PUT(front##add(arguments(OPERAND(add)))); \
    PUT(front##min(arguments(OPERAND(min)))); \
    PUT(front##max(arguments(OPERAND(max))))
#if T_FLOATING
#define FURTHER(front, arguments) PUT(front##mul(arguments(OPERAND(mul))))
#else
#define FURTHER(front, arguments) \
    PUT(front##mul(arguments(OPERAND(mul)))); \
    PUT(front##and(arguments(OPERAND(and)))); \
    PUT(front##or(arguments(OPERAND(or)))); \
    PUT(front##xor(arguments(OPERAND(xor))))
#endif
#define LOGICAL(front, arguments) \
    PUT_TRUTH(front##logical_and(arguments(predicate))); \
    PUT_TRUTH(front##logical_or(arguments(predicate))); \
    PUT_TRUTH(front##logical_xor(arguments(predicate)))
