#pragma once
#include "guard.h"
typedef REAL real;
