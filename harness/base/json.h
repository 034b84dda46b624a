/* Short ways to read and write the fields of Jansson objects. A NULL object reads as empty. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* "" if absent. */
const char *get_string(const json_t *object, const char *key);
/* 0 if absent. */
int64_t get_integer(const json_t *object, const char *key);
/* NAN if absent or null. */
double get_number(const json_t *object, const char *key);
bool get_bool(const json_t *object, const char *key);

/* Any bytes will do: what is not UTF-8 is escaped. */
void set_string(json_t *object, const char *key, const char *value);
/* Like set_string, and frees `value`. */
void set_owned_string(json_t *object, const char *key, char *value);
void set_integer(json_t *object, const char *key, int64_t value);
/* null unless `value` is finite. */
void set_number(json_t *object, const char *key, double value);
void set_bool(json_t *object, const char *key, bool value);

/* The value on one line, numbers to nine digits. The caller frees it. */
char *json_line(const json_t *value);
