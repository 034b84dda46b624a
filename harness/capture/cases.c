/* Writes the launches on disk as case files: one for each program, so that check builds it once. */
#include <ctype.h>
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/capture/recording.h"
#include "harness/capture/typing.h"
#include "harness/capture/units.h"
#include "harness/casefile/builder.h"
#include "harness/casefile/writer.h"

enum { MOST_TESTS = CASE_MAX_TESTS / 2, LONGEST_STEM = 16 };

/* A launch on disk, before it is read. */
struct listed_launch {
    uint64_t number, program;
    bool is_done;
};

/* One case file. */
struct conversion {
    struct recording *recording;
    bool is_final;
    char *stem;
    struct joined_units units;
    struct signatures signatures;
    struct error unreadable; /* why a kernel may lack its signature */
    struct case_file file;
    struct text remarks; /* for its header */
};

/* NULL if its process ended while it was being written. */
static struct raw_launch *read_from_disk(const struct recording *recording, uint64_t number) {
    char *path = format(RAW_LAUNCH, recording->raw_directory, number);
    FILE *stream = fopen(path, "rbe");
    free(path);
    if (!stream)
        return NULL;
    const size_t size = fseek(stream, 0, SEEK_END) == 0 ? (size_t)ftell(stream) : 0;
    struct raw_launch *launch = allocate(larger(size, sizeof *launch), 1);
    const bool ok = fseek(stream, 0, SEEK_SET) == 0 && fread(launch, size, 1, stream) == 1;
    fclose(stream);
    if (ok && launch->number == number)
        return launch;
    free(launch);
    return NULL;
}

static struct raw_launch *read_launch(const struct recording *recording, uint64_t number) {
    for (const struct suspect *s = recording->suspects; s < recording->suspects + recording->suspect_count;
         s++) {
        struct raw_launch *launch = s->number == number ? read_from_disk(recording, s->about.model) : NULL;
        if (launch) {
            suspect_impose(s, launch);
            return launch;
        }
    }
    return read_from_disk(recording, number);
}

static bool is_model(const struct recording *recording, uint64_t number) {
    for (size_t i = 0; i < recording->suspect_count; i++)
        if (recording->suspects[i].about.model == number)
            return true;
    return false;
}

/* Borrowed memory could raise a false alarm, so a program that went well gets no such test. */
static void list_suspects(struct recording *recording, uint64_t only, struct listed_launch **launches,
                          size_t *count) {
    recording->suspect_count = suspects_find(recording->ledger, only != 0, recording->suspects);
    for (const struct suspect *s = recording->suspects; s < recording->suspects + recording->suspect_count;
         s++) {
        struct raw_launch *launch =
            recording->has_succeeded && !s->has_failed ? NULL : read_launch(recording, s->number);
        if (launch && (!only || s->number >= only))
            APPEND(*launches, *count, (struct listed_launch){s->number, launch->program, false});
        if (!launch && !only)
            strings_adopt(&recording->unfinished,
                          format("Launch %" PRIu64
                                 ", of kernel %s, was not seen to finish. It is not recorded.",
                                 s->number, recording->ledger->kernels[s->about.slot % LEDGER_KERNELS].name));
        free(launch);
    }
}

/* In order. The links by which the layer found equal data go, so that memory frees its room when it is read.
 */
static struct listed_launch *list_launches(const struct recording *recording, uint64_t only, size_t *count) {
    struct listed_launch *launches = NULL;
    struct dirent **entries = NULL;
    const int entry_count = scandir(recording->raw_directory, &entries, NULL, versionsort);
    *count = 0;
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        const uint64_t number = ends_with(name, ".launch") ? strtoull(name, NULL, 10) : 0;
        struct raw_launch *launch =
            number && (!only || number == only) ? read_from_disk(recording, number) : NULL;
        if (launch && (launch->is_kept || (launch->started && !launch->finished)))
            APPEND(launches, *count, (struct listed_launch){number, launch->program, false});
        char *path = format("%s/%s", recording->raw_directory, name);
        if (!only && ends_with(name, ".data"))
            unlink(path);
        free(path);
        free(launch);
        free(entries[i]);
    }
    free(entries);
    return launches;
}

static bool is_tested(const char *text, const char *macro) {
    EACH_DIRECTIVE(line, text) {
        if (token_is(line.name, "if ifdef ifndef elif") &&
            memmem(line.start, (size_t)(line.end - line.start), macro, strlen(macro)))
            return true;
    }
    return false;
}

/* The one that this word of a source calls for, or NULL. The caller frees it. */
static char *extension_at(struct token word) {
    if (token_is(word, "EXTENSION") && token_is(next_token(next_token(next_token(word))), "enable"))
        return token_text(next_token(word));
    if (token_is(word, "double double2 double3 double4 double8 double16"))
        return duplicate("cl_khr_fp64");
    if (starts_with(word.start, "sub_group_") || starts_with(word.start, "get_sub_group_"))
        return duplicate("cl_khr_subgroups");
    return starts_with(word.start, "intel_sub_group_") ? duplicate("cl_intel_subgroups") : NULL;
}

/* Those of the device that the source uses without testing for them. Other devices skip the file. */
static char *needed_extensions(const char *text, const char *preprocessed, const char *of_device) {
    struct strings used = {0}, needed = {0};
    for (struct token word = first_token(preprocessed); word.kind != TOKEN_END; word = next_token(word)) {
        char *extension = extension_at(word);
        if (extension && strings_add_new(&used, extension) && word_among(extension, of_device) &&
            !is_tested(text, extension))
            strings_add(&needed, extension);
        free(extension);
    }
    char *list = strings_join(&needed, " ");
    strings_free(&used);
    strings_free(&needed);
    return list;
}

static void read_types(struct conversion *conversion, const struct raw_launch *first) {
    struct case_file *file = &conversion->file;
    struct tree tree = {0};
    struct error *unreadable = &conversion->unreadable;
    const struct source source = {"the source", file->source, file->build_options, first->extensions};
    if (tree_parse(&source, &tree, unreadable) == CLANG_DONE) {
        fail(unreadable, "clang does not find the kernel in its source");
        if (tree.error)
            fail(unreadable, "%s: %s",
                 conversion->units.count > 1 ? "its linked units do not go into one source"
                                             : "clang cannot read its source",
                 tree.strings + tree.nodes[tree.error].text);
        if (!tree.error || conversion->units.count == 1)
            conversion->signatures = signatures_of(&tree);
    }
    file->device_extensions = needed_extensions(file->source, tree.text ? tree.text : "", first->extensions);
    tree_free(&tree);
}

/* A header's value ends at a # and at the end of the comment. */
static char *as_header_value(const char *text) {
    char *value = printable(text);
    for (char *at = value; (at = strpbrk(at, "#*\\")); at++)
        *at = ' ';
    return value;
}

static void begin_file(struct conversion *conversion, const struct raw_launch *first, size_t serial) {
    struct case_file *file = &conversion->file;
    int length = 0;
    while (length < LONGEST_STEM &&
           (isalnum((unsigned char)first->kernel[length]) || first->kernel[length] == '_'))
        length++;
    conversion->stem = format("%03zu-%.*s", serial, length, first->kernel);
    size_t size = 0;
    char *path = format(RAW_PROGRAM, conversion->recording->raw_directory, first->program);
    char *bytes = read_file(path, &size, &conversion->unreadable);
    conversion->units = units_join(bytes ? bytes : "", size);
    file->source = duplicate(conversion->units.text);
    file->build_options = duplicate(conversion->units.options);
    file->recorded_on = as_header_value(first->device);
    if (bytes)
        read_types(conversion, first);
    free(bytes);
    free(path);
}

/* The test of a launch that is refused stays in the file, and is not chosen. */
static bool add_test(struct conversion *conversion, const struct raw_launch *launch, struct error *error) {
    struct recording *recording = conversion->recording;
    const struct signature *signature = signature_named(&conversion->signatures, launch->kernel);
    char *name = format("%.150s-%" PRIu64, launch->kernel, launch->number);
    struct case_test *test = case_append_test(&conversion->file, name, launch->kernel);
    free(name);
    if (!launch->started)
        return fail(error, "the program ended while the launch waited for its turn");
    if (!signature)
        return fail(error, "%s", conversion->unreadable.text);
    if (!launch_fits(launch, signature, error))
        return false;
    const bool ok =
        type_launch(test, launch, signature, recording->raw_directory, recording->options->directory, error);
    if (ok && launch->memory_of != launch->number)
        text_add(&conversion->remarks,
                 "Test %s has its own sizes and values, but the memory of launch %" PRIu64 ".\n", test->name,
                 launch->memory_of);
    for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++) {
        conversion->file.needs_images |= a->kind == ARGUMENT_IMAGE || a->kind == ARGUMENT_SAMPLER;
        if (a->in.path)
            strings_add(&recording->files, a->in.path);
        if (a->recorded.path)
            strings_add(&recording->files, a->recorded.path);
    }
    if (!ok && conversion->is_final)
        recording->failure = *error;
    return ok;
}

static void account_for(const struct conversion *conversion, const struct raw_launch *launch,
                        const char *refusal) {
    struct recording *recording = conversion->recording;
    struct written_kernel *kernel = &recording->kernels[launch->slot % LEDGER_KERNELS];
    if (refusal && !kernel->refused++)
        kernel->refusal = duplicate(refusal);
    if (!refusal && !kernel->tests++)
        kernel->file = format("%s.cl", conversion->stem);
    if (!refusal && !launch->finished && !launch->deferred)
        strings_adopt(&recording->unfinished,
                      format("Launch %" PRIu64 ", of kernel %s, %s finish. It is test %s in %s.cl.",
                             launch->number, launch->kernel,
                             launch->memory_of == launch->number ? "did not" : "was not seen to",
                             conversion->file.tests[conversion->file.test_count - 1].name, conversion->stem));
    for (size_t i = 0; i < 2 * launch->argument_count && !is_model(recording, launch->number); i++) {
        char *path =
            format(RAW_MEMORY, recording->raw_directory, launch->number, i / 2, i % 2 ? "after" : "before");
        unlink(path);
        free(path);
    }
}

static void write_case(const struct conversion *conversion, const bool *chosen) {
    struct recording *recording = conversion->recording;
    const char *left_out = conversion->units.left_out;
    char *comment =
        format("Recorded by clgauge record. A test is named after its kernel and the number of the "
               "launch in the program's run.\n%s%s%s",
               conversion->remarks.data ? conversion->remarks.data : "",
               *left_out ? "Options that not every compiler takes are left out: " : "", left_out);
    struct case_writer writer = {recording->options->directory, conversion->stem, comment, .chosen = chosen};
    struct error error;
    if (!case_write(&writer, &conversion->file, &error) && conversion->is_final)
        recording->failure = error;
    strings_adopt(&recording->files, format("%s/%s.cl", writer.directory, writer.stem));
    case_writer_clear(&writer);
    free(comment);
}

/* Of the program of the first launch. False if none of them can be replayed. */
static bool convert(struct recording *recording, struct listed_launch *launches, size_t count,
                    size_t serial) {
    struct conversion conversion = {recording, .is_final = serial > 0};
    bool chosen[MOST_TESTS], has_test = false;
    for (size_t i = 0; i < count && conversion.file.test_count < MOST_TESTS; i++) {
        if (launches[i].is_done || launches[i].program != launches->program)
            continue;
        launches[i].is_done = true;
        struct raw_launch *launch = read_launch(recording, launches[i].number);
        if (!launch)
            continue;
        struct error error;
        if (!conversion.stem)
            begin_file(&conversion, launch, serial);
        const bool ok = add_test(&conversion, launch, &error);
        has_test |= chosen[conversion.file.test_count - 1] = ok;
        if (conversion.is_final)
            account_for(&conversion, launch, ok ? NULL : error.text);
        free(launch);
    }
    if (has_test)
        write_case(&conversion, chosen);
    case_free(&conversion.file);
    signatures_free(&conversion.signatures);
    joined_units_free(&conversion.units);
    free(conversion.remarks.data);
    free(conversion.stem);
    return has_test;
}

void recording_write(struct recording *recording, uint64_t only) {
    for (size_t i = 0; i < recording->files.count; i++)
        unlink(recording->files.items[i]);
    strings_free(&recording->files);
    size_t count, serial = only ? 0 : 1;
    struct listed_launch *launches = list_launches(recording, only, &count);
    list_suspects(recording, only, &launches, &count);
    for (size_t i = 0; i < count; i++)
        if (!launches[i].is_done)
            serial += convert(recording, launches + i, count - i, serial);
    free(launches);
}
