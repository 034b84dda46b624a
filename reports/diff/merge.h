/* BRIDGE */
#pragma once

#include "harness/record/merge.h"
