/* Results files written by hand, and small runs on PoCL, for the tests of diff, baselines and shards. */
#pragma once

#include "tests/support/support.h"

/* The JSON pieces are written with ' for ". `run` overrides the fields of a complete quick run with seed 1,
 * each entry of `devices` those of a GPU whose id is its place, and each entry of `records` those of a
 * passing math/sin/f32 on device 0. */
void put_results(const char *path, const char *run, const char *devices, const char *records);
/* Overrides fields of `object`; one that is set to null is removed. */
void override(json_t *object, const char *fields);
void save_json(const char *path, const json_t *json);
/* Fails unless the files agree in every field but times and free memory. */
void assert_same_results(const char *first, const char *second);
