#include "harness/base/flags.h"

#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"

enum { UNSAFE = FLAG_UNSAFE_MATH | FLAG_NO_SIGNED_ZEROS | FLAG_MAD_ENABLE | FLAG_DENORMS_ARE_ZERO };

static const struct known_flag {
    const char *option, *label, *letters;
    unsigned implies;
} known_flags[] = {
    {"-cl-mad-enable", "mad", "m", FLAG_MAD_ENABLE},
    {"-cl-opt-disable", "no-opt", "o", FLAG_OPT_DISABLE},
    {"-cl-fp32-correctly-rounded-divide-sqrt", "div-sqrt", "d", FLAG_ROUNDED_DIVIDE_SQRT},
    {"-cl-denorms-are-zero", "daz", "daz", FLAG_DENORMS_ARE_ZERO},
    {"-cl-no-signed-zeros", "nsz", "nsz", FLAG_NO_SIGNED_ZEROS},
    {"-cl-finite-math-only", "finite", "fin", FLAG_FINITE_MATH},
    {"-cl-unsafe-math-optimizations", "unsafe", "uns", UNSAFE},
    {"-cl-fast-relaxed-math", "fast", "fast", UNSAFE | FLAG_FINITE_MATH},
    {"-cl-single-precision-constant", "single", "spc", FLAG_SINGLE_CONSTANTS},
    {"contract-off", "no-fuse", "nofu", FLAG_CONTRACT_OFF},
    {"spirv", "spirv", "spv", FLAG_SPIRV},
};

static const struct known_flag *find_flag(const char *option) {
    for (size_t i = 0; i < COUNT_OF(known_flags); i++)
        if (strcmp(option, known_flags[i].option) == 0)
            return &known_flags[i];
    return NULL;
}

static const char *skip_blanks(const char *at) {
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

static const char *word_end(const char *at) {
    for (bool quoted = false; *at && (quoted || !isspace((unsigned char)*at)); at++)
        quoted ^= *at == '"';
    return at;
}

struct strings flags_split(const char *set) {
    struct strings options = {0};
    for (set = skip_blanks(set); *set; set = skip_blanks(set)) {
        const char *end = word_end(set);
        if (end - set == 2 && set[0] == '-' && strchr("DIUx", set[1]))
            end = word_end(skip_blanks(end));
        char *option = format("%.*s", (int)(end - set), set);
        if (strcmp(option, "none") != 0 && !strings_contain(&options, option))
            strings_add(&options, option);
        free(option);
        set = end;
    }
    return options;
}

unsigned flags_in_force(const char *set) {
    struct strings options = flags_split(set);
    unsigned flags = 0;
    for (size_t i = 0; i < options.count; i++) {
        const struct known_flag *flag = find_flag(options.items[i]);
        flags |= flag ? flag->implies : 0;
    }
    strings_free(&options);
    return flags;
}

static char *rejoin(const char *set, bool sorted) {
    struct strings options = flags_split(set);
    if (sorted)
        strings_sort(&options);
    char *joined = strings_join(&options, " ");
    strings_free(&options);
    return joined;
}

char *flags_tidy(const char *set) {
    return rejoin(set, false);
}

char *flags_key(const char *set) {
    return rejoin(set, true);
}

char *flags_without(const char *set, unsigned flags) {
    struct strings options = flags_split(set), kept = {0};
    for (size_t i = 0; i < options.count; i++) {
        const struct known_flag *flag = find_flag(options.items[i]);
        if (!flag || (flag->implies & ~flags))
            strings_add(&kept, options.items[i]);
    }
    char *joined = strings_join(&kept, " ");
    strings_free(&options);
    strings_free(&kept);
    return joined;
}

char *flags_label(const char *set, bool shortest) {
    struct strings options = flags_split(set), labels = {0};
    for (size_t i = 0; i < options.count; i++) {
        const struct known_flag *flag = find_flag(options.items[i]);
        if (flag)
            strings_add(&labels, shortest ? flag->letters : flag->label);
    }
    char *label = options.count == 0              ? duplicate("none")
                  : labels.count == options.count ? strings_join(&labels, shortest ? "" : "+")
                                                  : NULL;
    strings_free(&options);
    strings_free(&labels);
    return label;
}

void flag_sets_add(struct strings *sets, const char *set) {
    char *key = flags_key(set);
    bool present = false;
    for (size_t i = 0; i < sets->count && !present; i++) {
        char *other = flags_key(sets->items[i]);
        present = strcmp(key, other) == 0;
        free(other);
    }
    if (!present)
        strings_adopt(sets, flags_tidy(set));
    free(key);
}

void flag_sets_add_matrix(struct strings *sets, const char *flags) {
    struct strings options = flags_split(flags);
    for (size_t chosen = 0; chosen < (size_t)1 << options.count; chosen++) {
        struct text set = {0};
        for (size_t i = 0; i < options.count; i++)
            text_add(&set, " %s", chosen >> i & 1 ? options.items[i] : "");
        char *joined = text_take(&set);
        flag_sets_add(sets, joined);
        free(joined);
    }
    strings_free(&options);
}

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
