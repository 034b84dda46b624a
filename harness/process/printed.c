#include "harness/process/printed.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

int printed_begin(void) {
    fflush(stdout);
    const int former = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
              file = memfd_create("clgauge-printed", MFD_CLOEXEC);
    if (former < 0 || dup2(file, STDOUT_FILENO) < 0) {
        perror("clgauge: cannot catch the text of printf"); /* going on would blame the kernel */
        _exit(2);
    }
    close(file);
    return former;
}

char *printed_end(int former) {
    struct text text = {0};
    char piece[4096];
    fflush(stdout);
    ssize_t size;
    for (off_t at = 0; at < MOST_PRINTED && (size = pread(STDOUT_FILENO, piece, sizeof piece, at)) > 0;
         at += size)
        for (ssize_t i = 0; i < size; i++)
            text_add_bytes(&text, piece[i] ? &piece[i] : "\\0", piece[i] ? 1 : 2);
    dup2(former, STDOUT_FILENO);
    close(former);
    return text_take(&text);
}

static char *sorted_lines(const char *text) {
    struct strings lines = {0};
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] != '\0';
        strings_adopt(&lines, format("%.*s", (int)length, text));
    }
    strings_sort(&lines);
    char *sorted = strings_join(&lines, "");
    strings_free(&lines);
    return sorted;
}

static int by_byte(const void *a, const void *b) {
    return memcmp(a, b, 1);
}

char *printed_sorted(const char *text, enum printing printing) {
    char *sorted = printing == PRINTS_LINES ? sorted_lines(text) : duplicate(text);
    if (printing == PRINTS_PIECES)
        qsort(sorted, strlen(sorted), 1, by_byte);
    return sorted;
}
