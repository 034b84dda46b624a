#include "harness/stress/finding.h"

#include <stdio.h>

#include "harness/inputs/random.h"

/* Neither the signature nor the first word depends on the order in which errors are added. */
void finding_add_wrong(struct finding *finding, uint64_t index, uint32_t got, uint32_t want) {
    finding->wrong++;
    finding->signature += random_at(got, index).key;
    if (finding->located && finding->index <= index)
        return;
    finding->located = true;
    finding->index = index;
    finding->got = got;
    finding->want = want;
}

json_t *finding_to_json(const struct finding *finding) {
    json_t *json = json_object();
    set_integer(json, "test", finding->test);
    set_integer(json, "words", (int64_t)finding->words);
    set_integer(json, "kernel_ns", (int64_t)finding->kernel_ns);
    if (!finding->wrong)
        return json;
    set_integer(json, "wrong", (int64_t)finding->wrong);
    set_integer(json, "signature", (int64_t)finding->signature);
    set_integer(json, "replay", finding->replay);
    set_bool(json, "located", finding->located);
    set_integer(json, "block", (int64_t)finding->block);
    set_integer(json, "index", (int64_t)finding->index);
    set_integer(json, "got", finding->got);
    set_integer(json, "want", finding->want);
    set_string(json, "what", finding->what);
    return json;
}

struct finding finding_from_json(const json_t *json) {
    struct finding finding = {
        .test = (enum stress_test)((uint64_t)get_integer(json, "test") % STRESS_TESTS),
        .words = (uint64_t)get_integer(json, "words"),
        .kernel_ns = (uint64_t)get_integer(json, "kernel_ns"),
        .wrong = (uint64_t)get_integer(json, "wrong"),
        .signature = (uint64_t)get_integer(json, "signature"),
        .replay = (enum replay)get_integer(json, "replay"),
        .located = get_bool(json, "located"),
        .block = (uint64_t)get_integer(json, "block"),
        .index = (uint64_t)get_integer(json, "index"),
        .got = (uint32_t)get_integer(json, "got"),
        .want = (uint32_t)get_integer(json, "want"),
    };
    snprintf(finding.what, sizeof finding.what, "%s", get_string(json, "what"));
    return finding;
}
