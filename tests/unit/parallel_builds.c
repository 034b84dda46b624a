/* The parent restarts a deadline each time that the watcher is called. */
#include "harness/opencl/internal.h"
#include "tests/support/support.h"

static int calls;
static enum ocl_phase last;

static void watch(enum ocl_phase phase) {
    calls++;
    last = phase;
}

TEST(a_build_that_ends_renews_the_deadline_of_those_that_wait) {
    enum { BUILDS = 3 };
    struct ocl ocl = {.watcher = watch};
    for (int i = 0; i < BUILDS; i++)
        ocl_enter(&ocl, PHASE_BUILD);
    for (int ended = 1; ended <= BUILDS; ended++) {
        ocl_leave(&ocl, CL_SUCCESS, "clBuildProgram");
        ck_assert_int_eq(calls, BUILDS + ended);
        ck_assert_int_eq(last, ended < BUILDS ? PHASE_BUILD : PHASE_HOST);
    }
}
END_TEST
