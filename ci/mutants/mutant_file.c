/* Reads a file of mutants. */
#include <string.h>

#include "ci/mutants/mutant.h"
#include "harness/base/files.h"
#include "harness/base/memory.h"

const char *mutant_line(const json_t *mutant, const char *key, size_t index) {
    return json_string_value(json_array_get(json_object_get(mutant, key), index));
}

static void add_line(json_t *mutant, const char *key, const char *line) {
    if (!json_object_get(mutant, key))
        json_object_set_new(mutant, key, json_array());
    json_array_append_new(json_object_get(mutant, key), json_string(line));
}

/* A copy with `word` in place of every $each. */
static json_t *instance_of(const json_t *mutant, const char *word) {
    char *whole = json_line(mutant);
    struct text text = {0};
    const char *rest = whole;
    for (const char *at; (at = strstr(rest, "$each")); rest = at + strlen("$each"))
        text_add(&text, "%.*s%s", (int)(at - rest), rest, word);
    text_add(&text, "%s", rest);
    json_t *instance = json_loads(text.data, 0, NULL);
    free(text.data);
    free(whole);
    return instance;
}

/* Takes over `mutant`, which may be NULL. */
static void add_instances(json_t *mutants, json_t *mutant) {
    if (mutant && !mutant_line(mutant, "each", 0))
        json_array_append(mutants, mutant);
    for (size_t i = 0; mutant_line(mutant, "each", i); i++) {
        struct strings words = strings_split(mutant_line(mutant, "each", i), " ");
        for (size_t w = 0; w < words.count; w++)
            json_array_append_new(mutants, instance_of(mutant, words.items[w]));
        strings_free(&words);
    }
    json_decref(mutant);
}

bool mutants_read(const char *path, json_t *mutants, struct error *error) {
    char *text = read_file(path, NULL, error);
    if (!text)
        return false;
    struct strings
        lines = strings_split(text, "\n"),
        keys = strings_split(
            "each tags source builtin replace options claim fault when run expect status prints lacks", " ");
    json_t *mutant = NULL;
    bool ok = true;
    for (size_t i = 0; i < lines.count && ok; i++) {
        char *line = lines.items[i], *colon = strchr(line, ':');
        if (*line == '[' && ends_with(line, "]")) {
            add_instances(mutants, mutant);
            mutant = json_pack("{s[s%]s[s]}", "name", line + 1, strlen(line) - 2, "file", path);
        } else if (*line != '#') {
            if (colon)
                *colon = '\0';
            if (mutant && colon && strings_contain(&keys, line))
                add_line(mutant, line, colon + 1 + strspn(colon + 1, " "));
            else
                ok = fail(error, "%s: '%s' is no [name], no comment, and no key of a mutant", path, line);
        }
    }
    add_instances(mutants, mutant);
    strings_free(&keys);
    strings_free(&lines);
    free(text);
    return ok;
}
