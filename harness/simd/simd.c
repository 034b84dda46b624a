#include "harness/simd/simd.h"

#include <stdlib.h>
#include <string.h>

const struct simd_path *const *simd_paths(void) {
#ifdef __x86_64__
    static const struct simd_path *const all[] = {&simd_avx512, &simd_avx2, &simd_portable, NULL};
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return all + 2;
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return avx512 ? all : all + 1;
#else
    static const struct simd_path *const all[] = {&simd_portable, NULL};
    return all;
#endif
}

const struct simd_path *simd_path(void) {
    const char *wanted = getenv("CLGAUGE_SIMD");
    for (const struct simd_path *const *path = simd_paths(); wanted && *path; path++)
        if (strcmp((*path)->name, wanted) == 0)
            return *path;
    return simd_paths()[0];
}

/* The linker's names for the two ends of the section. */
extern const struct vector_oracle first_oracle[] __asm__("__start_vector_oracles");
extern const struct vector_oracle oracles_end[] __asm__("__stop_vector_oracles");

const struct vector_oracle *vector_oracle_for(const struct operation *operation) {
    const char *name = operation->function->fast;
    if (!name)
        return NULL;
    const struct simd_path *path = simd_path();
    for (const struct vector_oracle *oracle = first_oracle; oracle != oracles_end; oracle++)
        if (oracle->path == path && oracle->type == operation->type && strcmp(oracle->name, name) == 0)
            return oracle;
    return NULL;
}
