#ifndef GUARD
#define GUARD
#include "once.h"
#endif
