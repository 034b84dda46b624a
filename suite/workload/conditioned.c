#include "suite/workload/conditioned.h"

#include "harness/base/memory.h"
#include "harness/inputs/random.h"

/* value^(1 / degree) for a value in (0, 1], by bisection: the last bit of pow differs between libraries. */
static double root_of(double value, size_t degree) {
    double low = 0, high = 1;
    for (int round = 0; round < 64; round++) {
        double middle = (low + high) / 2, power = 1;
        for (size_t i = 0; i < degree; i++)
            power *= middle;
        *(power < value ? &low : &high) = middle;
    }
    return high;
}

/* Reflects each of n vectors in the plane normal to `normal`. A vector's elements are `along` apart, and the
 * vectors `across`. */
static void reflect(double *matrix, size_t n, size_t along, size_t across, const double *normal) {
    double square = 0;
    for (size_t i = 0; i < n; i++)
        square += normal[i] * normal[i];
    for (size_t v = 0; v < n; v++) {
        double *vector = matrix + v * across, projection = 0;
        for (size_t i = 0; i < n; i++)
            projection += normal[i] * vector[i * along];
        projection *= 2 / square;
        for (size_t i = 0; i < n; i++)
            vector[i * along] -= projection * normal[i];
    }
}

double *conditioned_matrix(size_t n, double condition, uint64_t seed) {
    double *matrix = allocate(n * n, sizeof *matrix), *normal = allocate(n, sizeof *normal);
    const double ratio = root_of(1 / condition, n - 1);
    for (size_t i = 0; i < n; i++)
        matrix[i * n + i] = i ? ratio * matrix[(i - 1) * (n + 1)] : 1;
    for (size_t round = 0; round < 2 * n; round++) {
        struct random random = random_at(seed, round);
        for (size_t i = 0; i < n; i++)
            normal[i] = random_uniform(&random, -1, 1);
        reflect(matrix, n, round % 2 ? n : 1, round % 2 ? 1 : n, normal);
    }
    free(normal);
    return matrix;
}
