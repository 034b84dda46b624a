#include "harness/base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "harness/base/memory.h"

static char *reserve(struct text *text, size_t more) {
    if (!text->data || text->length + more >= text->capacity) {
        text->capacity = 2 * (text->length + more) + 16;
        text->data = reallocate(text->data, text->capacity, 1);
    }
    return text->data + text->length;
}

PRINTF_LIKE(2, 0) static void add_list(struct text *text, const char *pattern, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, pattern, arguments);
    if (length >= 0) {
        vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, pattern, again);
        text->length += (size_t)length;
    }
    va_end(again);
}

void text_add(struct text *text, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    add_list(text, pattern, arguments);
    va_end(arguments);
}

void text_add_bytes(struct text *text, const char *bytes, size_t length) {
    char *end = reserve(text, length);
    memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

char *text_take(struct text *text) {
    char *string = text->data ? text->data : duplicate("");
    *text = (struct text){0};
    return string;
}

char *format(const char *pattern, ...) {
    struct text text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    add_list(&text, pattern, arguments);
    va_end(arguments);
    return text_take(&text);
}

/* With those that break a line or change the direction of the text around them, and two that XML forbids. */
static bool is_control(utf8proc_int32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

static char *escape(const char *string, bool controls) {
    struct text text = {0};
    for (const char *plain = string;;) {
        utf8proc_int32_t code;
        const utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)string, -1, &code);
        if (length > 0 && code && !(controls && is_control(code))) {
            string += length;
            continue;
        }
        text_add_bytes(&text, plain, (size_t)(string - plain));
        if (!*string)
            return text_take(&text);
        text_add(&text, "\\x%02x", (unsigned char)*string++);
        plain = string;
    }
}

char *valid_utf8(const char *string) {
    return escape(string, false);
}

char *printable(const char *string) {
    return escape(string, true);
}

char *shell_word(const char *string) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,";
    if (*string && !string[strspn(string, plain)])
        return duplicate(string);
    struct text text = {0};
    text_add(&text, "'");
    for (; *string; string++)
        text_add(&text, *string == '\'' ? "'\\'%c" : "%c", *string);
    text_add(&text, "'");
    return text_take(&text);
}

char *shell_path(const char *path) {
    char *plain = format("%s%s", *path == '-' ? "./" : "", path), *word = shell_word(plain);
    free(plain);
    return word;
}

char *short_number(double value) {
    double size = fabs(value);
    if (size == 0 || !isfinite(size))
        return format("%g", size);
    if (size >= 0.005 && size < 9999.5)
        return format("%.*f", size < 9.995 ? 2 : size < 99.95 ? 1 : 0, value);
    char digits[16];
    snprintf(digits, sizeof digits, "%.0e", size);
    return format("%s%ce%ld", value < 0 ? "-" : "", digits[0], strtol(digits + 2, NULL, 10));
}

char *bytes_text(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1000; unit++)
        value /= 1024;
    return format("%.*f %s", unit && value < 99.95, value, units[unit]);
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

void strings_adopt(struct strings *list, char *string) {
    APPEND(list->items, list->count, string);
}

void strings_add(struct strings *list, const char *string) {
    strings_adopt(list, duplicate(string));
}

bool strings_contain(const struct strings *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], string) == 0)
            return true;
    return false;
}

bool strings_add_new(struct strings *list, const char *string) {
    const bool is_new = !strings_contain(list, string);
    if (is_new)
        strings_add(list, string);
    return is_new;
}

struct strings strings_split(const char *string, const char *separators) {
    struct strings list = {0};
    for (string += strspn(string, separators); *string; string += strspn(string, separators)) {
        size_t length = strcspn(string, separators);
        strings_adopt(&list, format("%.*s", (int)length, string));
        string += length;
    }
    return list;
}

char *strings_join(const struct strings *list, const char *separator) {
    struct text text = {0};
    for (size_t i = 0; i < list->count; i++)
        text_add(&text, "%s%s", i ? separator : "", list->items[i]);
    return text_take(&text);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(struct strings *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

static size_t edit_distance(const char *a, const char *b) {
    size_t length = strlen(b), *row = allocate(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t best = smaller(diagonal + (*a != b[j - 1]), smaller(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

const char *strings_nearest(const struct strings *list, const char *word) {
    const char *nearest = NULL;
    size_t least = 0;
    for (size_t i = 0; i < list->count; i++) {
        size_t distance = edit_distance(word, list->items[i]);
        if (!nearest || distance < least) {
            nearest = list->items[i];
            least = distance;
        }
    }
    return nearest;
}

void strings_free(struct strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strings){0};
}

bool fail(struct error *error, const char *pattern, ...) {
    struct error fresh;
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(fresh.text, sizeof fresh.text, pattern, arguments);
    va_end(arguments);
    *error = fresh;
    return false;
}

void complain(const struct error *error) {
    fprintf(stderr, "clgauge: %s\n", error->text);
}
