#include "harness/source/clang.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/process/system.h"
#include "harness/source/token.h"

static const char usual_extensions[] =
    "cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";

/* NAME, or NAME=VALUE. Quotes only hold blanks together, unless escaped. */
static void add_definition(struct text *text, const char *definition) {
    bool has_value = false;
    text_add(text, "#define ");
    for (const char *at = definition; *at; at++) {
        bool escaped = at[0] == '\\' && at[1] == '"', divides = *at == '=' && !has_value;
        at += escaped;
        has_value |= divides;
        text_add_bytes(text, divides || *at == '\n' ? " " : at, escaped || *at != '"');
    }
    text_add(text, "%s\n", has_value ? "" : " 1");
}

char *option_macros(const char *options) {
    struct strings list = flags_split(options ? options : "");
    struct text text = {0};
    for (size_t i = 0; i < list.count; i++)
        if (starts_with(list.items[i], "-D"))
            add_definition(&text, list.items[i] + 2);
        else if (starts_with(list.items[i], "-U"))
            text_add(&text, "#undef %s\n", list.items[i] + 2);
    strings_free(&list);
    return text_take(&text);
}

/* An #include that is left was not found, and clang is not to look further than a driver does. */
static char *whole_input(const struct source *source) {
    struct strings extensions =
        strings_split(source->extensions ? source->extensions : usual_extensions, " \t\n");
    struct text text = {0};
    char *macros = option_macros(source->options);
    text_add(&text, "#line 1 \"build options\"\n#define __OPENCL_VERSION__ 300\n%s", macros);
    for (size_t i = 0; i < extensions.count; i++)
        add_definition(&text, extensions.items[i]);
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

/* Its exit status, with `files` as its standard input, output and error. */
static int run_command(char **command, const int files[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, files[i], i);
    pid_t child;
    int status = -1;
    /* Not the user's environment, whose LD_PRELOAD may hold a driver. libclang's own thread would have a
     * small stack. */
    static char no_threads[] = "LIBCLANG_NOTHREADS=1";
    const int failure =
        posix_spawn(&child, command[0], &actions, NULL, command, (char *[]){no_threads, NULL});
    posix_spawn_file_actions_destroy(&actions);
    while (!failure && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return failure == ENOENT ? CLANG_MISSING : WIFEXITED(status) ? WEXITSTATUS(status) : CLANG_PAST_LIMIT;
}

static char *contents_of(int file, size_t *size) {
    *size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = allocate(*size + 1, 1);
    *size = pread(file, bytes, *size, 0) < 0 ? 0 : *size;
    return bytes;
}

static void describe_failure(int status, int log, const char *path, struct error *error) {
    char line[1024] = "";
    line[pread(log, line, sizeof line - 1, 0) > 0 ? strcspn(line, "\n") : 0] = '\0';
    char *shown = printable(line);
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
}

struct clang_output run_clang(const char *mode, const struct source *source, struct error *error) {
    int files[3];
    for (int i = 0; i < 3; i++)
        files[i] = memfd_create("clgauge-clang", MFD_CLOEXEC);
    struct strings command = command_line(mode, source);
    char *input = whole_input(source);
    struct clang_output output = {.status = CLANG_PAST_LIMIT};
    if (files[1] < 0 || files[2] < 0 || pwrite(files[0], input, strlen(input), 0) != (ssize_t)strlen(input)) {
        fail(error, "%s: cannot hand it to clang: %s", source->path, strerror(errno));
    } else {
        output.status = run_command(command.items, files);
        if (output.status == CLANG_DONE)
            output.bytes = contents_of(files[1], &output.size);
        else
            describe_failure(output.status, files[2], source->path, error);
    }
    for (int i = 0; i < 3; i++)
        close(files[i]);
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
