/* What the user asked to measure: tests, devices, flag sets, widths, and the settings of the run. */
#pragma once

#include "harness/record/run.h"

struct request {
    struct settings settings;
    struct strings patterns, excludes, devices;
    struct strings flag_sets; /* empty: the depth's matrix */
    unsigned widths;          /* bit w for width w; 0 leaves it to the depth */
    int jobs;                 /* devices at once; 0 for no limit */
    int threads;              /* host threads; 0 for all */
    bool no_cache;
};

#define WIDTH(w) (1U << (w))
#define ALL_WIDTHS (WIDTH(1) | WIDTH(2) | WIDTH(3) | WIDTH(4) | WIDTH(8) | WIDTH(16))

struct request request_default(void);
void request_free(struct request *request);

/* A pattern is a shell glob, or a leading part of a name that ends at a slash. */
bool pattern_matches(const char *pattern, const char *test);
bool request_selects(const struct request *request, const char *test);
/* The user's flag sets; if there are none, those of the depth's matrix that hold only `bearing` flags. */
struct strings request_flag_sets(const struct request *request, unsigned bearing);
/* The user's widths; if there are none, the depth's. */
unsigned request_widths(const struct request *request);
