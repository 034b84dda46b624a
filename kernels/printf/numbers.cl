/* Prints each input on a line. The host defines FORMATS(X), with X(number, format) for each. */

#define PRINT(number, format) case number: printf(format, x); break;

kernel void print(global const TN *in, uint count, uint which) {
    for (uint i = 0; i < count; i++) {
        const TN x = in[i];
        switch (which) {
            FORMATS(PRINT)
        }
    }
}
