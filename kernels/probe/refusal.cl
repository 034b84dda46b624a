/* Only built, never run: the question is whether the driver takes the divide-sqrt flag. */

kernel void divide_root(global float *x) {
    x[0] = sqrt(x[1]) / x[2];
}
