/* What this release calls itself, and the format of the results files that it writes. */
#pragma once

#define CLGAUGE_VERSION "0.2.0"
#define RESULTS_FORMAT 1
