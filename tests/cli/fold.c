/* The folded form of large compact files. */
#include "harness/record/fold.h"

#include "tests/support/results_files.h"

static const char *const sets[] = {"", "-cl-mad-enable", "-cl-mad-enable -cl-opt-disable", "-DA=1"};
static const int widths[] = {1, 2, 4, 16};
enum { TESTS = FOLD_FROM / 16 + 1 };

/* Sixteen like cells a test, but for three of the first. */
static void put_large(const char *path) {
    struct text records = {0};
    for (int i = 0; i < 16 * TESTS; i++) {
        int width = widths[i % 4];
        text_add(&records,
                 "%s{'test':'math/f%03d/f32','flags':'%s','width':%d,'stimulus':'s%d','kernel_ns':%d%s}",
                 i ? "," : "", i / 16, sets[i / 4 % 4], width, width, i,
                 i == 6    ? ",'verdict':'fail','reason':'wrong','failures':2,'worst':{'args':['1'],'lane':3}"
                 : i == 9  ? ",'stimulus':'other'"
                 : i == 15 ? ",'stimulus':null"
                           : "");
    }
    put_results(path, "", "{}", records.data);
    free(records.data);
    ck_assert_int_eq(shell("clgauge merge %s --compact -o small.json", path).status, 0);
}

TEST(like_cells_share_a_line) {
    put_large("whole.json");
    json_t *small = load_json("small.json");
    ck_assert_uint_eq(json_array_size(json_object_get(small, "results")), 6 + TESTS - 1);
    ck_assert_str_eq(get_string(json_object_get(json_object_get(small, "run"), "flag_names"), "mad+no-opt"),
                     sets[2]);
    ck_assert_str_eq(
        shell("grep f001 small.json").out,
        "{\"test\":\"math/f001/f32\",\"variant\":\"\",\"device\":0,"
        "\"flags\":[\"none\",\"-DA=1\",\"mad\",\"mad+no-opt\"],\"width\":[1,2,4,16],\"verdict\":\"pass\","
        "\"max_ulp\":1.5,\"limit_ulp\":4,\"inputs\":100,\"digest\":\"d\","
        "\"stimulus\":[\"s1\",\"s2\",\"s4\",\"s16\"]},\n");
    assert_contains(shell("grep fail small.json").out, "\"flags\":[\"mad\"],\"width\":[4],");
}
END_TEST

TEST(a_folded_file_reads_as_its_cells) {
    put_large("whole.json");
    struct results whole, small;
    struct error error;
    ck_assert(results_load(&whole, "whole.json", LOAD_WHOLE, &error));
    ck_assert(results_load(&small, "small.json", LOAD_WHOLE, &error));
    ck_assert_uint_eq(small.count, 16 * TESTS);
    for (size_t i = 0; i < small.count; i++) {
        const struct record *a = &whole.records[i], *b = &small.records[i];
        json_t *line = form_to_json(&record_form, b);
        ck_assert(record_compare(a, b) == 0 && a->verdict == b->verdict && a->failures == b->failures);
        ck_assert_str_eq(b->stimulus, a->stimulus);
        ck_assert_str_eq(get_string(line, "stimulus"), a->stimulus);
        ck_assert_str_eq(get_string(line, "flags"), a->flags);
        ck_assert_int_eq(get_integer(line, "width"), a->width);
        json_decref(line);
    }
    results_free(&whole);
    results_free(&small);
    ck_assert_int_eq(shell("clgauge merge small.json --compact | cmp - small.json").status, 0);
    assert_contains(shell("clgauge diff small.json whole.json --strict").out, "No changes in 1008 cells");
}
END_TEST

static const char *const damage[] = {
    "'flags':['unknown']", "'flags':[]",    "'flags':[1]",          "'flags':''",           "'width':1",
    "'width':[]",          "'width':['1']", "'stimulus':['a','b']", "'stimulus':[1,2,3,4]",
};

TEST(a_damaged_fold_is_refused) {
    put_large("whole.json");
    for (size_t i = 0; i <= COUNT_OF(damage); i++) {
        json_t *small = load_json("small.json");
        if (i < COUNT_OF(damage))
            override(json_array_get(json_object_get(small, "results"), 0), damage[i]);
        else
            override(json_object_get(small, "run"), "'flag_names':null");
        save_json("damaged.json", small);
        struct outcome diff = shell("clgauge diff damaged.json small.json");
        assert_status(diff, 2);
        assert_contains(diff.err, "damaged.json: a folded record of math/f");
    }
}
END_TEST
