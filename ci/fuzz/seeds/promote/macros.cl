#define FILE "once.h"
#include FILE
#define JOIN(a, b) a##b
#define VECTOR(t, n) JOIN(t, n)
#define SAY(x, ...) printf(#x, ##__VA_ARGS__)
#if defined(N) && (N << 1) % 3 > 1u ? 'a' : 0
kernel __attribute__((reqd_work_group_size(N * 2, 1, 1))) void k(global VECTOR(REAL, N) *v, real x) {
    SAY(x, x * M_PI_F);
}
#elif 1
#error no
#endif
