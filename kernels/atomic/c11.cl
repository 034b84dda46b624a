/* The atomic functions of OpenCL C 2.0. See common.cl. A variant defines SCOPE, and one of RELAXED, ACQ_REL and
 * SEQ_CST. With IMPLICIT the functions without _explicit are called, and with UNSCOPED no scope is given. */

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#if defined(RELAXED)
#define ORDER memory_order_relaxed
#define LOAD_ORDER ORDER
#define STORE_ORDER ORDER
#elif defined(ACQ_REL)
#define ORDER memory_order_acq_rel
#define LOAD_ORDER memory_order_acquire
#define STORE_ORDER memory_order_release
#else
#define ORDER memory_order_seq_cst
#define LOAD_ORDER ORDER
#define STORE_ORDER ORDER
#endif

/* The name of a function, and the arguments after its operands. */
#if defined(IMPLICIT)
#define C11(name) atomic_##name
#define UNDER(order)
#define UNDER_BOTH
#elif defined(UNSCOPED)
#define C11(name) atomic_##name##_explicit
#define UNDER(order) , order
#define UNDER_BOTH , ORDER, LOAD_ORDER
#else
#define C11(name) atomic_##name##_explicit
#define UNDER(order) , order, SCOPE
#define UNDER_BOTH , ORDER, LOAD_ORDER, SCOPE
#endif

#define A JOIN(atomic_, T)
#if T_BITS == 16 /* a device may add halves, and yet not load them atomically */
#define INIT(object, value) (*(local T *)(object) = (value))
#define READ(object) (*(local T *)(object))
#else
#define INIT(object, value) atomic_init(object, value)
#define READ(object) atomic_load_explicit(object, memory_order_relaxed, memory_scope_work_group)
#endif

#define CHANGE(name) STEP(C11(name)(OBJECT, OPERAND UNDER(ORDER)))
#define LOAD(object) C11(load)(object UNDER(LOAD_ORDER))
#define STORE(object, value) C11(store)(object, value UNDER(STORE_ORDER))

#if HAS(fetch)
#define FETCH_STEPS \
    CHANGE(fetch_add); \
    CHANGE(fetch_sub); \
    CHANGE(fetch_min); \
    CHANGE(fetch_max); \
    CHANGE(fetch_and); \
    CHANGE(fetch_or); \
    CHANGE(fetch_xor)
ATOMIC_KERNEL(fetch, 7, FETCH_STEPS, FETCH_STEPS)
#endif

/* The host defines such as IF_LOCAL_ADD(steps), as the steps or as nothing, by what the device claims. */
#if HAS(fetch_add)
#define ADD_STEPS CHANGE(fetch_add); CHANGE(fetch_sub)
ATOMIC_KERNEL(fetch_add, 2, IF_GLOBAL_ADD(ADD_STEPS), IF_LOCAL_ADD(ADD_STEPS))
#endif

#if HAS(fetch_min_max)
#define MIN_MAX_STEPS CHANGE(fetch_min); CHANGE(fetch_max)
ATOMIC_KERNEL(fetch_min_max, 2, IF_GLOBAL_MIN_MAX(MIN_MAX_STEPS), IF_LOCAL_MIN_MAX(MIN_MAX_STEPS))
#endif

#if HAS(exchange)
#define EXCHANGE_STEPS \
    CHANGE(exchange); \
    STORE(OBJECT, OPERAND); \
    STEP(LOAD(OBJECT))
ATOMIC_KERNEL(exchange, 2, IF_GLOBAL_LOAD_STORE(EXCHANGE_STEPS), IF_LOCAL_LOAD_STORE(EXCHANGE_STEPS))
#endif

#if HAS(compare_exchange)
/* Odd work-items guess what the object holds, and even ones look. Each tries once. */
#define COMPARE_STEP(name) \
    do { \
        T expected = id % 2 ? in[me] : LOAD(OBJECT); \
        LOG(1) = expected; \
        LOG(2) = C11(name)(OBJECT, &expected, OPERAND UNDER_BOTH) ? TOOK_EFFECT : REFUSED; \
        LOG(0) = expected; \
        step++; \
    } while (0)
#define COMPARE_STEPS COMPARE_STEP(compare_exchange_strong); COMPARE_STEP(compare_exchange_weak)
ATOMIC_KERNEL(compare_exchange, 2, COMPARE_STEPS, COMPARE_STEPS)
#endif

#if HAS(flag)
/* A flag is a 32-bit integer that is 0 while it is clear. The second begins set, and every work-item clears it
 * before it tests it. */
#define FLAG(space) (volatile IN_SPACE(space) atomic_flag *)OBJECT
#define FLAG_STEPS(space) \
    STEP(C11(flag_test_and_set)(FLAG(space) UNDER(ORDER))); \
    C11(flag_clear)(FLAG(space) UNDER(STORE_ORDER)); \
    STEP(C11(flag_test_and_set)(FLAG(space) UNDER(ORDER)))
ATOMIC_KERNEL(flag, 2, FLAG_STEPS(global), FLAG_STEPS(local))
#endif

#if HAS(publish)
/* A work-item writes a note, and swaps its number in. It then reads the note of the one before it. Either
 * the exchange or the fences order the two. Numbers begin at 1. */
#ifdef RELAXED
#define FENCE(memory, order) atomic_work_item_fence(memory, order, SCOPE)
#else
#define FENCE(memory, order)
#endif
#define PUBLISH_STEP(memory, place, places) \
    do { \
        note[place] = OPERAND; \
        FENCE(memory, memory_order_release); \
        const T before = C11(exchange)(OBJECT, place + 1 UNDER(ORDER)); \
        FENCE(memory, memory_order_acquire); \
        LOG(1) = before - 1 < places ? note[before - 1] : 0; \
        STEP(before); \
    } while (0)
ATOMIC_KERNEL(publish, 1, PUBLISH_STEP(CLK_GLOBAL_MEM_FENCE, (SHARED ? me : id), (SHARED ? all : get_local_size(0))),
              PUBLISH_STEP(CLK_LOCAL_MEM_FENCE, id, get_local_size(0)))
#endif

#if HAS(total_order)
/* Work-items of neighbouring groups raise a flag each, and look at the other's. One at least must see it. */
kernel void total_order(global atomic_uint *flags, global uint *seen) {
    const uint me = get_global_id(0), other = (get_group_id(0) ^ 1) * get_local_size(0) + get_local_id(0);
    STORE(flags + me, 1);
    seen[me] = LOAD(flags + other);
}
#endif
