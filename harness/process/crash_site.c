#include "harness/process/crash_site.h"

#include <ctype.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/process/protocol.h"

#define MARK "clgauge: the driver crashed in "

static const struct worker_status *status;
static struct sigaction earlier[NSIG];

static bool is_of_runtime(const char *library) {
    return starts_with(library, "libc.") || starts_with(library, "libstdc++") ||
           starts_with(library, "libgcc") || !starts_with(library, "lib");
}

/* The signal comes again once this returns, and then has the effect that it would have had. */
static void on_crash(int number) {
    void *frames[16];
    const int count = status->phase == PHASE_BUILD || status->phase == PHASE_LAUNCH
                          ? backtrace(frames, COUNT_OF(frames))
                          : 0;
    Dl_info site;
    for (int i = 0; i < count && dladdr(frames[i], &site); i++) {
        const char *library = basename(site.dli_fname);
        if (is_of_runtime(library))
            continue;
        char line[400];
        snprintf(line, sizeof line, "\n" MARK "%.60s %.200s +0x%tx\n", library,
                 site.dli_sname ? site.dli_sname : "?", (char *)frames[i] - (char *)site.dli_fbase);
        if (write(STDERR_FILENO, line, strlen(line)) != 0)
            break;
    }
    sigaction(number, &earlier[number], NULL);
    raise(number);
}

void tell_crash_sites(const struct task *task) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP};
    if (status)
        return;
    status = task->status;
    backtrace((void *[1]){0}, 1); /* its first call loads a library, which a handler must not */
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_crash}, &earlier[signals[i]]);
}

/* _ZNK4llvm5Value7getNameEv is llvm::Value::getName. */
static void add_demangled(struct text *text, const char *symbol) {
    const char *at = starts_with(symbol, "_Z") ? symbol + strspn(symbol, "_ZNK") : "";
    for (char *name; isdigit((unsigned char)*at);) {
        const int length = (int)strtol(at, &name, 10);
        text_add(text, "%s%.*s", text->length ? "::" : "", length, name);
        at = name + strnlen(name, (size_t)length);
    }
    if (!text->length)
        text_add(text, "%s", symbol);
}

char *crash_site_in(const char *output) {
    const char *line = strstr(output, MARK);
    struct strings words = strings_split(line ? line + strlen(MARK) : "", " \n");
    struct text site = {0};
    if (words.count >= 3) {
        const bool is_named = strcmp(words.items[1], "?") != 0;
        add_demangled(&site, is_named ? words.items[1] : "");
        text_add(&site, "%s%.*s%s", is_named ? " of " : "", (int)strcspn(words.items[0], "."), words.items[0],
                 is_named ? "" : words.items[2]);
    }
    strings_free(&words);
    return site.data;
}

const char *last_words_in(const char *output) {
    const char *end = strstr(output, MARK);
    while (end && end > output && isspace((unsigned char)end[-1]))
        end--;
    if (!end || end == output)
        return NULL;
    const char *before = memrchr(output, '\n', (size_t)(end - output)), *line = before ? before + 1 : output;
    return memmem(line, (size_t)(end - line), " generated", strlen(" generated")) ? NULL : line;
}
