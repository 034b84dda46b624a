/* Cuts a JSON file into values without holding all of it in memory. Jansson parses the pieces. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Starts as {.file = FILE}. The caller closes the file and frees `data`. */
struct json_stream {
    FILE *file;
    char *data;
    size_t at, length, capacity;
    size_t passed; /* bytes of the file before `data` */
    int failure;   /* errno of a failed read */
};

/* The next character that is not white space, or EOF. */
int json_stream_peek(struct json_stream *stream);
/* Steps over the next character if it is `expected`. */
bool json_stream_take(struct json_stream *stream, char expected);
/* Steps over the next value and lends its text until the next call. NULL if the file ends within it. */
const char *json_stream_value(struct json_stream *stream, size_t *length);

/* The text of one field's value in the text of an object without line breaks; NULL if there is none. The key
 * must need no escapes. */
const char *json_text_field(const char *object, const char *key, size_t *length);
/* The character after the `"key":value` that starts at `field`; NULL if none does. */
const char *json_text_skip_field(const char *field);
/* Takes out the white space around brackets, commas and colons. */
void json_text_tighten(char *text);
