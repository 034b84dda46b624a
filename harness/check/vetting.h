#pragma once

#include "harness/check/validate.h"
