/* Inputs that the search found, where sampling had missed a failure or understated the error by a third or
 * more. Every depth tries them. The rows of one test stand together. */
#include "suite/math/tables.h"

const struct hard_input hard_inputs[] = {
    /* Intel's CPU driver 2026.22 with AVX2: 0 in place of a subnormal. */
    {"math/pow/f64", {0x1.ff8d9c7330fd1p-1, 0x1.8c2c0af1d88ccp+19}},
    {"math/powr/f64", {0x1.ff8be3e1cf775p-1, 0x1.864c260c72466p+19}},

    {"math/acosh/f64", {0x1.007c05cb2d3b2p+0}},                             /* Intel, 2.84 ulps */
    {"math/acosh/f64", {0x1.007c1bbae80b8p+0}},                             /* PoCL 3.1 and 7.1, 1.59 */
    {"math/asinh/f64", {-0x1.fff12255cd9e5p-12}},                           /* Intel, 3.51 */
    {"math/asinh/f64", {0x1.00a1597d10dc5p+0}},                             /* PoCL, 1.02 */
    {"math/atan/f64", {0x1.00acdb2fc28dp-3}},                               /* Intel, 2.62 */
    {"math/atanh/f64", {-0x1.ffefb512f177dp-13}},                           /* Intel, 3.54 */
    {"math/erfc/f64", {0x1.82aff4c49d21ap+4}},                              /* Intel, 2.09 */
    {"math/erfc/f64", {0x1.a89af51e2f255p+4}},                              /* PoCL, 2.31 */
    {"math/log2/f64", {0x1.1637994120f6bp+0}},                              /* PoCL, 0.73 */
    {"math/atan2/f32", {-0x1.ddfff8p-2, 0x1.fb0c9ap+125}},                  /* PoCL, 2.21 */
    {"math/atan2/f64", {0x1.1eb5e1ff29a45p-3, 0x1.16684eee6e5e7p+1023}},    /* PoCL, 1.99 */
    {"math/hypot/f64", {-0x1.c24cac2bd1cap-1025, 0x1.08254018169aap-1022}}, /* PoCL, 1.99 */
    {"math/powr/f32", {0x1.e8f6bap-1, 0x1.d6d46ep+10}},                     /* Intel, 3.04 */
    {"math/rootn/f32", {-0x1.654f1cp-95, 1}},                               /* Intel, 5 */
    {0},
};
