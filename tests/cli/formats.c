/* The files of a released clgauge, in tests/formats, still open whole. */
#include "harness/record/results.h"
#include "tests/support/results_files.h"

static void copy_fixtures(void) {
    ck_assert_int_eq(shell("cp -r '%s'/. .", project_path("tests/formats/1")).status, 0);
}

/* Objects may have gained fields, and null is as good as no field. */
static void assert_within(json_t *old, const json_t *new, const char *place) {
    const char *key;
    json_t *value;
    if (json_is_object(old)) {
        json_object_foreach (old, key, value)
            assert_within(value, json_object_get(new, key), key);
    } else if (json_is_array(old)) {
        ck_assert_msg(json_is_array(new) && json_array_size(old) == json_array_size(new), "%s differs",
                      place);
        for (size_t i = 0; i < json_array_size(old); i++)
            assert_within(json_array_get(old, i), json_array_get(new, i), place);
    } else {
        ck_assert_msg(json_equal(old, new) || (json_is_null(old) && !new), "%s differs", place);
    }
}

static size_t cells_in(const json_t *file) {
    const json_t *lines = json_object_get(file, "results");
    size_t cells = 0;
    for (size_t i = 0; i < json_array_size(lines); i++)
        cells += larger(1, json_array_size(json_object_get(json_array_get(lines, i), "flags")) *
                               json_array_size(json_object_get(json_array_get(lines, i), "width")));
    return cells;
}

static const char *const files[] = {
    "run.json",     "check.json",  "explain-case.json", "explain-workload.json", "stress.json",
    "compact.json", "folded.json", "baseline.json",     "shard-1.json"};

TEST_EACH(every_cell_and_field_comes_back, COUNT_OF(files)) {
    copy_fixtures();
    struct results results;
    struct error error;
    json_t *old = load_json(files[_i]);
    ck_assert_msg(results_load(&results, files[_i], LOAD_WHOLE, &error) &&
                      results_save(&results, "new.json", &error),
                  "%s", error.text);
    ck_assert_uint_gt(results.count, 0);
    ck_assert_uint_eq(results.count, cells_in(old));
    assert_within(old, load_json("new.json"), "the file");
    ck_assert_str_eq(results.head.run.unknown, ""); /* each field has a member */
    ck_assert_str_eq(results.head.devices[0].unknown, "");
    for (size_t i = 0; i < results.count; i++)
        ck_assert_str_eq(results.records[i].unknown, "");
    results_free(&results);
    assert_status(shell("clgauge report %s -o new.html; test -s new.html", files[_i]), 0);
}
END_TEST

TEST(a_failure_gets_the_kind_that_its_reason_names) {
    struct results results;
    struct error error;
    ck_assert(results_load(&results, project_path("tests/formats/1/run.json"), LOAD_WHOLE, &error));
    struct record key = record_blank();
    record_set_key(&key, "math/sinpi/f32", "", 0, "", 1);
    ck_assert_int_eq(records_find(results_of_device(&results, 0), &key)->failure_kind, FAILURE_ZERO_SIGN);
    record_free(&key);
    results_free(&results);
}
END_TEST

TEST(old_shards_merge_and_agree_with_their_baseline) {
    copy_fixtures();
    assert_status(
        shell("clgauge merge shard-*.json -o merged.json && clgauge diff baseline.json merged.json"), 0);
    ck_assert_uint_eq(cells_in(load_json("merged.json")), 4);
    assert_status(shell("clgauge diff compact.json run.json --strict"), 0);
}
END_TEST

TEST(old_case_files_give_the_same_verdicts) {
    copy_fixtures();
    assert_status(shell("clgauge check cases --flags=none -o new.json"), 1);
    const json_t *old = json_object_get(load_json("check.json"), "results"), *new = load_json("new.json");
    ck_assert_uint_eq(cells_in(new), json_array_size(old));
    for (size_t i = 0; i < json_array_size(old); i++) {
        const json_t *before = json_array_get(old, i),
                     *after = find_record(new, get_string(before, "test"), "", "", 1);
        ck_assert_str_eq(get_string(after, "verdict"), get_string(before, "verdict"));
        ck_assert_int_eq(get_integer(after, "inputs"), get_integer(before, "inputs"));
        if (!json_object_get(before, "oracle")) /* the others take a root, which is the driver's to round */
            ck_assert_str_eq(get_string(after, "digest"), get_string(before, "digest"));
    }
}
END_TEST

#define LATER "'later':{'a':[1,2.50,null,'\\u00e9\\n',{}],'b':true}"

TEST(merging_keeps_the_fields_of_a_later_release) {
    put_results("a.json", "'shard':{'index':1,'count':2,'cells':2}," LATER,
                "{'claims':{'f32':{" LATER "}," LATER "}," LATER "}",
                "{" LATER ",'worst':{'args':[]," LATER "},'outputs':[{'arg':0," LATER
                "}],'conclusion':'later'}");
    put_results("b.json", "'shard':{'index':2,'count':2,'cells':2}", "{}", "{'width':2}");
    json_t *old = load_json("a.json");
    override(old, LATER);
    save_json("a.json", old);
    assert_status(shell("clgauge merge a.json b.json -o merged.json"), 0);
    json_t *merged = load_json("merged.json");
    json_object_del(json_object_get(old, "run"), "shard");
    json_array_remove(json_object_get(merged, "results"), 1);
    assert_within(old, merged, "the file");
}
END_TEST
