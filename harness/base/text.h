/* Strings: building them, lists of them, and errors in words. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))

/* A growing string. Starts as {0}. */
struct text {
    char *data;
    size_t length, capacity;
};

void text_add(struct text *text, const char *pattern, ...) PRINTF_LIKE(2, 3);
void text_add_bytes(struct text *text, const char *bytes, size_t length);
/* Hands the string (never NULL) to the caller and empties `text`. */
char *text_take(struct text *text) __attribute__((returns_nonnull));

/* A new string, for the caller to free. */
char *format(const char *pattern, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
/* A copy in which bytes that are not UTF-8 read \xNN. */
char *valid_utf8(const char *string);
/* A copy that is safe on a terminal: valid UTF-8, and control characters read \xNN. */
char *printable(const char *string);
/* A copy that a POSIX shell reads as one word. */
char *shell_word(const char *string);
/* The same for a path, which then cannot be taken for an option: -a.cl becomes ./-a.cl. */
char *shell_path(const char *path);
/* A number in at most four or five characters: 0, 0.95, 12.3, 8192, 3e7. */
char *short_number(double value);
/* Such as 1.5 GiB. */
char *bytes_text(uint64_t bytes);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);

/* A list that owns its strings. Starts as {0}. */
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *list, const char *string);
/* Like strings_add, but takes over an allocated string. */
void strings_adopt(struct strings *list, char *string);
/* Adds it unless the list has it. True if it was added. */
bool strings_add_new(struct strings *list, const char *string);
bool strings_contain(const struct strings *list, const char *string);
/* The non-empty pieces between any of the `separators`. */
struct strings strings_split(const char *string, const char *separators);
char *strings_join(const struct strings *list, const char *separator);
void strings_sort(struct strings *list);
/* The item that is fewest edits from `word`; NULL if the list is empty. */
const char *strings_nearest(const struct strings *list, const char *word);
void strings_free(struct strings *list);

/* Why something could not be done: the place, the cause and the way out. */
struct error {
    char text[2048];
};

/* Fills `error` and returns false, for `return fail(error, ...)`. The arguments may quote error->text. */
bool fail(struct error *error, const char *pattern, ...) PRINTF_LIKE(2, 3);
/* Prints it on standard error. */
void complain(const struct error *error);
