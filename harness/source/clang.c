#include "harness/source/clang.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/process/system.h"
#include "harness/process/tool.h"
#include "harness/source/token.h"

static const char usual_extensions[] =
    "cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";

/* An #include that is left was not found, and clang is not to look further than a driver does. */
static char *whole_input(const struct source *source) {
    struct strings extensions =
        strings_split(source->extensions ? source->extensions : usual_extensions, " \t\n");
    struct text text = {0};
    char *macros = option_macros(source->options);
    text_add(&text, "#line 1 \"build options\"\n#define __OPENCL_VERSION__ 300\n%s", macros);
    for (size_t i = 0; i < extensions.count; i++)
        text_add(&text, "#define %s 1\n", extensions.items[i]);
    add_line_directive(&text, 1, source->path);
    const char *copied = source->text;
    EACH_DIRECTIVE(line, source->text) {
        if (!token_is(line.name, "include include_next import embed"))
            continue;
        text_add(&text, "%.*s#error cannot find%.*s beside this file or in a -I directory",
                 (int)(line.start - copied), copied, (int)(line.end - line.name.end), line.name.end);
        copied = line.end;
    }
    text_add(&text, "%s\n", copied);
    strings_free(&extensions);
    free(macros);
    return text_take(&text);
}

/* Of the user's options, clang gets only those that change the language. */
static struct strings command_line(const char *mode, const struct source *source) {
    struct strings options = flags_split(source->options ? source->options : ""), command = {0};
    char *directory = program_path();
    *strrchr(directory, '/') = '\0';
    strings_adopt(&command, format("%s/clgauge-clang", directory));
    strings_add(&command, mode);
    for (size_t i = 0; i < options.count; i++)
        if (word_among(options.items[i], "-cl-std=CL1.1 -cl-std=CL1.2 -cl-std=CL2.0 -cl-std=CL3.0 "
                                         "-cl-single-precision-constant -cl-fast-relaxed-math") &&
            !strings_contain(&command, options.items[i]))
            strings_add(&command, options.items[i]);
    strings_adopt(&command, NULL);
    strings_free(&options);
    free(directory);
    return command;
}

static void describe_failure(int status, const char *log, const char *path, struct error *error) {
    char *line = format("%.*s", (int)smaller(strcspn(log, "\n"), 1023), log), *shown = printable(line);
    if (status == CLANG_MISSING)
        fail(error,
             "%s: reading OpenCL C needs clang. Install it (Debian and Ubuntu: sudo apt-get install clang-19 "
             "libclang-19-dev), and run make again if you built clgauge without it",
             path);
    else if (status == CLANG_REJECTS && strstr(shown, ": error: "))
        fail(error, "%s", shown);
    else
        fail(error,
             "%s: clang crashes on it, or cannot read it within the limits of %d s, %d GiB of memory, and %d "
             "MiB of "
             "preprocessed text",
             path, CLANG_MAX_SECONDS, CLANG_MAX_GIB, CLANG_MAX_TEXT_MIB);
    free(shown);
    free(line);
}

struct clang_output run_clang(const char *mode, const struct source *source, struct error *error) {
    static char no_threads[] = "LIBCLANG_NOTHREADS=1"; /* libclang's own thread would have a small stack */
    struct strings command = command_line(mode, source);
    char *input = whole_input(source);
    const struct tool_result result = tool_run(command.items, no_threads, input, strlen(input));
    struct clang_output output = {result.status == TOOL_KILLED ? CLANG_PAST_LIMIT : result.status,
                                  result.output, result.size};
    if (output.status != CLANG_DONE) {
        describe_failure(output.status, result.log, source->path, error);
        free(output.bytes);
        output = (struct clang_output){.status = output.status};
    }
    free(result.log);
    strings_free(&command);
    free(input);
    return output;
}

static bool needs_blank(struct token before, struct token token) {
    return before.end != token.start && !token_is(before, "( [ .") && !token_is(token, ") ] , ; .");
}

char *source_expanded(const struct source *source, struct error *error) {
    char *output = run_clang("preprocess", source, error).bytes;
    if (!output)
        return NULL;
    struct text text = {0};
    int braces = 0, brackets = 0;
    bool at_start = true;
    for (struct token token = first_token(output), before = token; token.kind != TOKEN_END;) {
        if (starts_directive(token)) {
            token = find_directive(token).after;
            continue;
        }
        braces -= token_is(token, "}") && braces > 0;
        text_add(&text, "%*s", at_start ? 4 * (int)smaller((size_t)braces, 16) : needs_blank(before, token),
                 "");
        text_add_bytes(&text, token.start, (size_t)(token.end - token.start));
        braces += token_is(token, "{");
        brackets += token_is(token, "(") - token_is(token, ")");
        at_start = brackets == 0 && token_is(token, "; { }");
        text_add(&text, "%s", at_start ? "\n" : "");
        before = token;
        token = next_token(token);
    }
    free(output);
    return text_take(&text);
}
