/* The atomic functions of OpenCL C 1.x: atomic_add for 32 bits, and atom_add for 64. See common.cl. */

#define A T
#define INIT(object, value) (*(object) = (value))
#define READ(object) (*(object))
#if T_BITS == 64
#define OLD(name) atom_##name
#else
#define OLD(name) atomic_##name
#endif

/* Odd work-items guess what the object holds, and even ones look. */
#define COMPARE_STEP \
    do { \
        const T guess = id % 2 ? in[me] : OLD(add)(OBJECT, 0); \
        const T found = OLD(cmpxchg)(OBJECT, guess, OPERAND); \
        LOG(0) = found; \
        LOG(1) = guess; \
        LOG(2) = found == guess ? TOOK_EFFECT : REFUSED; \
        step++; \
    } while (0)

#if HAS(legacy_base)
#define BASE_STEPS \
    STEP(OLD(add)(OBJECT, OPERAND)); \
    STEP(OLD(sub)(OBJECT, OPERAND)); \
    STEP(OLD(inc)(OBJECT)); \
    STEP(OLD(dec)(OBJECT)); \
    STEP(OLD(xchg)(OBJECT, OPERAND)); \
    COMPARE_STEP
ATOMIC_KERNEL(legacy_base, 6, BASE_STEPS, BASE_STEPS)
#endif

#if HAS(legacy_extended)
#define EXTENDED_STEPS \
    STEP(OLD(min)(OBJECT, OPERAND)); \
    STEP(OLD(max)(OBJECT, OPERAND)); \
    STEP(OLD(and)(OBJECT, OPERAND)); \
    STEP(OLD(or)(OBJECT, OPERAND)); \
    STEP(OLD(xor)(OBJECT, OPERAND))
ATOMIC_KERNEL(legacy_extended, 5, EXTENDED_STEPS, EXTENDED_STEPS)
#endif

#if HAS(legacy_exchange)
ATOMIC_KERNEL(legacy_exchange, 1, STEP(atomic_xchg(OBJECT, OPERAND)), STEP(atomic_xchg(OBJECT, OPERAND)))
#endif
