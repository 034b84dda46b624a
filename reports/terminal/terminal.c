#include "reports/terminal/terminal.h"

#include <string.h>
#include <unistd.h>
#include <utf8proc.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

struct table_style table_style_for(FILE *stream, bool verbose) {
    const char *refused = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool colour =
        isatty(fileno(stream)) && !(refused && *refused) && !(terminal && strcmp(terminal, "dumb") == 0);
    return (struct table_style){stream, colour, verbose};
}

/* Steps over one character of valid UTF-8, and returns its columns. */
static int skip_character(const char **at) {
    utf8proc_int32_t code;
    *at += utf8proc_iterate((const utf8proc_uint8_t *)*at, -1, &code);
    return utf8proc_charwidth(code);
}

int text_columns(const char *text) {
    char *safe = printable(text);
    int columns = 0;
    for (const char *at = safe; *at;)
        columns += skip_character(&at);
    free(safe);
    return columns;
}

static void print_inked(struct table_style style, enum ink ink, const char *safe, size_t length) {
    static const char *const codes[] = {
        [INK_BOLD] = "1", [INK_FAINT] = "2", [INK_RED] = "1;31", [INK_YELLOW] = "33", [INK_GREEN] = "32"};
    if (style.colour && ink != INK_PLAIN && length > 0)
        fprintf(style.stream, "\033[%sm%.*s\033[0m", codes[ink], (int)length, safe);
    else
        fwrite(safe, 1, length, style.stream);
}

void print_padded(struct table_style style, enum ink ink, int width, const char *text) {
    int blanks = abs(width) - text_columns(text);
    char *safe = printable(text);
    fprintf(style.stream, "%*s", width > 0 && blanks > 0 ? blanks : 0, "");
    print_inked(style, ink, safe, strlen(safe));
    fprintf(style.stream, "%*s", width < 0 && blanks > 0 ? blanks : 0, "");
    free(safe);
}

void print_padded_owned(struct table_style style, enum ink ink, int width, char *text) {
    print_padded(style, ink, width, text);
    free(text);
}

void print_row_name(struct table_style style, enum ink ink, int width, const char *name) {
    const bool fits = text_columns(name) <= width;
    if (!fits)
        print_wrapped(style, ink, 0, 2, name);
    print_padded(style, ink, -width, fits ? name : "");
}

/* Bytes of the first line: up to the last blank that fits, or as many characters as fit. */
static size_t line_length(const char *text, int room) {
    const char *at = text, *last_blank = text;
    while (*at) {
        const char *character = at;
        last_blank = *at == ' ' ? at : last_blank;
        if ((room -= skip_character(&at)) < 0 && character > text)
            return (size_t)((last_blank > text ? last_blank : character) - text);
    }
    return (size_t)(at - text);
}

int print_cut(struct table_style style, enum ink ink, int room, const char *text) {
    char *safe = printable(text);
    const bool fits = text_columns(safe) <= room;
    char *shown = fits ? duplicate(safe) : format("%.*s...", (int)line_length(safe, room - 3), safe);
    print_inked(style, ink, shown, strlen(shown));
    const int columns = text_columns(shown);
    free(shown);
    free(safe);
    return columns;
}

void print_wrapped(struct table_style style, enum ink ink, int indent, int hanging, const char *text) {
    char *safe = printable(text);
    const char *at = safe;
    do {
        size_t length = line_length(at, PAGE_WIDTH - indent);
        fprintf(style.stream, "%*s", indent, "");
        print_inked(style, ink, at, length);
        fputc('\n', style.stream);
        at += length + strspn(at + length, " ");
        indent = hanging;
    } while (*at);
    free(safe);
}

void print_owned(struct table_style style, enum ink ink, int indent, int hanging, char *text) {
    print_wrapped(style, ink, indent, hanging, text);
    free(text);
}
