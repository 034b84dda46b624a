/* What the tests of atomic functions share. A kernel takes some steps, first on objects in global memory and
 * then on objects in local memory. Each step has an object of its own, on which every work-item that takes
 * part makes one call. None waits for another. Its row in suite/atomic/tests.c lists the same steps.
 *
 *   objects  before and after: two for each step and work-group. With SHARED, all use the first's global ones
 *   log      for each object three planes: what the call returned, a second value, and how it went
 *   in       for each object a plane of operands
 *   takers   how many work-items of a group take part
 *   board    a plane of zeros for plain reads and writes
 *
 * A plane has a value for each work-item. A is the type of an object, and INIT and READ set and get it while
 * nobody else uses it. */

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#ifndef RANK
#define RANK get_local_id(0)
#endif
#ifndef IN_SPACE
#define IN_SPACE(space) space
#endif

#define TOOK_EFFECT 1
#define REFUSED 2
#define OBJECT (mine + step)
#define OPERAND in[(base + step) * all + me]
#define LOG(plane) log[(3 * (base + step) + (plane)) * all + me]
#define STEP(call) (LOG(0) = (call), LOG(2) = TOOK_EFFECT, step++)

#define STEPS_IN(space, first, offset, notes, steps) \
    if (RANK < takers) { \
        volatile IN_SPACE(space) A *const mine = first; \
        space T *const note = notes; \
        const uint base = offset; \
        uint step = 0; \
        steps; \
    }

#define ATOMIC_KERNEL(name, count, global_steps, local_steps) \
    kernel void name(global T *objects, global T *log, global const T *in, uint takers, global T *board) { \
        local A near[count]; \
        local T near_board[MOST_ITEMS]; \
        const uint me = get_global_id(0), all = get_global_size(0), id = get_local_id(0); \
        global T *const own = objects + 2 * (count) * get_group_id(0); \
        for (uint k = 0; id == 0 && k < (count); k++) \
            INIT(near + k, own[(count) + k]); \
        near_board[id] = 0; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        STEPS_IN(global, (global A *)(SHARED ? objects : own), 0, board + (SHARED ? 0 : me - id), global_steps) \
        STEPS_IN(local, near, count, near_board, local_steps) \
        barrier(CLK_LOCAL_MEM_FENCE); \
        for (uint k = 0; id == 0 && k < (count); k++) \
            own[(count) + k] = READ(near + k); \
    }
