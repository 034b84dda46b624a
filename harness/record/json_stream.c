#include "harness/record/json_stream.h"

#include <errno.h>
#include <string.h>

#include "harness/base/memory.h"

enum { LEAST_WINDOW = 1 << 18 };

/* Drops what has been passed and reads on. False at the end of the file. */
static bool refill(struct json_stream *stream) {
    size_t kept = stream->length - stream->at;
    if (kept)
        memmove(stream->data, stream->data + stream->at, kept);
    if (2 * kept >= stream->capacity) {
        stream->capacity = larger(2 * stream->capacity, LEAST_WINDOW);
        stream->data = reallocate(stream->data, stream->capacity + 1, 1);
    }
    size_t added = fread(stream->data + kept, 1, stream->capacity - kept, stream->file);
    if (ferror(stream->file) && !stream->failure)
        stream->failure = errno;
    stream->passed += stream->at;
    stream->at = 0;
    stream->length = kept + added;
    stream->data[stream->length] = '\0';
    return added > 0;
}

int json_stream_peek(struct json_stream *stream) {
    do {
        if (stream->data)
            stream->at += strspn(stream->data + stream->at, " \t\r\n");
    } while (stream->at == stream->length && refill(stream));
    return stream->data && stream->at < stream->length ? (unsigned char)stream->data[stream->at] : EOF;
}

bool json_stream_take(struct json_stream *stream, char expected) {
    bool found = json_stream_peek(stream) == expected;
    stream->at += found;
    return found;
}

/* From an opening quote to its closing one, or to a NUL. */
static const char *closing_quote(const char *at) {
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return at;
}

/* The last character of the value at `at`, or a NUL that comes first. */
static const char *value_end(const char *at) {
    if (*at == '"')
        return closing_quote(at);
    if (*at != '{' && *at != '[') {
        size_t length = larger(strcspn(at, ",]} \t\r\n"), *at != '\0');
        return at[length] && length ? at + length - 1 : at + length;
    }
    const char *marks = *at == '{' ? "{}\"" : "[]\"";
    for (size_t depth = 0;; at++) {
        at += strcspn(at, marks);
        if (*at == '"')
            at = closing_quote(at);
        else if (*at == marks[0])
            depth++;
        else if (*at == marks[1] && --depth == 0)
            return at;
        if (!*at)
            return at;
    }
}

const char *json_stream_value(struct json_stream *stream, size_t *length) {
    if (json_stream_peek(stream) == EOF)
        return NULL;
    do {
        const char *start = stream->data + stream->at, *end = value_end(start);
        if (end < stream->data + stream->length) {
            *length = (size_t)(end - start) + 1;
            stream->at += *length;
            return start;
        }
    } while (refill(stream));
    return NULL;
}

const char *json_text_field(const char *object, const char *key, size_t *length) {
    size_t key_length = strlen(key);
    for (const char *name = strchr(object, '"'); name;) {
        const char *name_end = closing_quote(name);
        if (!*name_end)
            return NULL;
        const char *value = name_end + 1 + strspn(name_end + 1, ": \t\r"), *end = value_end(value);
        if (!*end)
            return NULL;
        if (name + 1 + key_length == name_end && memcmp(name + 1, key, key_length) == 0) {
            *length = (size_t)(end - value) + 1;
            return value;
        }
        name = strchr(end + 1, '"');
    }
    return NULL;
}

const char *json_text_skip_field(const char *field) {
    const char *quote = *field == '"' ? closing_quote(field) : "";
    const char *end = *quote && quote[1] == ':' ? value_end(quote + 2) : "";
    return *end ? end + 1 : NULL;
}

void json_text_tighten(char *text) {
    static const char white[] = " \t\r\n", marks[] = "{}[],:";
    char *to = text;
    for (const char *at = strpbrk(text, white) ? text : NULL; at;) {
        size_t blanks = strspn(at, white);
        if (blanks && to > text && !strchr(marks, to[-1]) && !strchr(marks, at[blanks]))
            *to++ = ' '; /* an error, which must stay one */
        at += blanks;
        const char *end = *at == '"' ? closing_quote(at) : at + strcspn(at, "\" \t\r\n");
        end += *at == '"' && *end;
        const bool last = !*end;
        to = (char *)memmove(to, at, (size_t)(end - at) + last) + (end - at);
        at = last ? NULL : end;
    }
}
