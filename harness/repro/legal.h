/* The earlier names of harness/base/accepted.h, until their last user has gone. */
#pragma once

#include "harness/base/accepted.h"

#define legal accepted_range
#define legal_within accepted_within
#define legal_result accepted_results
