/* The fast ways through JSON text agree with Jansson's plain parser. */
#include "harness/record/json_series.h"

#include "harness/record/json_stream.h"
#include "tests/support/support.h"

static const char *const seeds[] = {
    "{\"a\":1,\"b\":\"x y\",\"c\":{\"d\":[1,2,\"}\"]},\"e\\\"\":true}",
    "{ \"a\" : 12 ,\n \"b\": \"\\\\\", \"c\": [ 1 , 2 ], \"a\": null }",
    "{\"a\":1,\"b\":2,\"a\":3,\"c\":[{}]}",
};

/* A seed with up to two characters replaced, dropped or put in. */
static char *mutant(const char *seed, unsigned *state) {
    static const char letters[] = "{}[],:\"\\ \nabc12";
    char *text = duplicate(seed);
    for (int edits = rand_r(state) % 3; edits > 0; edits--) {
        int at = rand_r(state) % (int)strlen(text), kind = rand_r(state) % 3;
        char *edited = format("%.*s%.*s%s", at, text, kind != 0,
                              &letters[rand_r(state) % (sizeof letters - 1)], text + at + (kind != 1));
        free(text);
        text = edited;
    }
    return text;
}

static bool agree(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

TEST_EACH(damaged_and_changed_objects_read_as_jansson_reads_them, COUNT_OF(seeds)) {
    struct json_series loose = {0}, tight = {0};
    unsigned state = 1, valid = 0;
    for (int round = 0; round < 20000; round++) {
        char *text = mutant(seeds[_i], &state), *tightened = duplicate(text);
        json_text_tighten(tightened);
        json_t *want = json_loads(text, 0, NULL);
        if (!agree(json_series_parse(&loose, text, strlen(text), NULL), want) ||
            !agree(json_series_parse(&tight, tightened, strlen(tightened), NULL), want) ||
            (want && strchr(tightened, '\n')))
            ck_abort_msg("round %d: %s", round, text);
        valid += want != NULL;
        json_decref(want);
        free(text);
        free(tightened);
    }
    ck_assert(valid > 5000 && valid < 15000);
    json_series_free(&loose);
    json_series_free(&tight);
}
END_TEST
