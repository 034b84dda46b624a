#pragma once

#include "reports/terminal/diff_print.h" /* BRIDGE */
