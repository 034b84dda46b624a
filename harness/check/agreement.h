/* BRIDGE */
#pragma once

#include "reports/terminal/agreement.h"
