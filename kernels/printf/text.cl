/* Calls with several arguments, or with no number. suite/printf/text.c has what each must print. `n` is 42,
 * and `x` is 2.5. */

kernel void say(uint which, int n, float x, global int *somewhere) {
    const int i = get_global_id(0);
    switch (which) {
    case 0:
        printf("plain\ttext, \"quoted\", \\ and 100%%\n");
        printf("[%c] [%3c] [%-3c] [%c]\n", 'a' + n - 42, 'b', 'c', 256 + n);
        printf("[%s] [%8s] [%-8s] [%.2s] [%5.1s] [%s] [%.0s]\n", "one", "two", "three", "four", "five", "", "six");
        printf("%s%s\n", "no %d conversion", " in an argument");
        printf("a line in ");
        printf("two calls\n");
        break;
    case 1:
        printf("%d %f %c %u %e %s %x\n", -n, x, 'z', n, x, "and", n);
        printf("%hhd %hhu %hd %hu\n", n + 88, n + 256, n + 65000, n + 65536);
        printf("%c %.1v4hlf %d %v2hhd %.2f\n", 'v', (float4)(x, -x, 0, 1), n, (char2)(n, -n), x);
        printf("%v3hld %d %v3hx %v3hhu\n", (int3)(1, n, 3), 4, (ushort3)(n, 0xbeef, 7), (uchar3)(8, 9, n));
        printf("%d\n", n, x); /* an argument too many is ignored */
        break;
    case 2:
        printf("%d\n", printf("%d\n", n));
        break;
    case 3:
        for (int k = 0; k <= i % 3; k++)
            printf("item %d, line %d, %.1f\n", i, k, x * i);
        break;
    case 4:
        printf("%p\n%p\n%p\n", (global void *)somewhere, (global void *)(somewhere + 1), (global void *)somewhere);
        break;
    }
}
