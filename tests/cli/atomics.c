/* Planted faults of the atomic tests, and what `repro` makes of them. */
#include "tests/support/support.h"

TEST(a_wrong_atomic_value_has_a_reproducer) {
    edit_kernel("atomic/legacy.cl", "STEP(OLD(max)(", "STEP(OLD(min)(");
    assert_status(shell("clgauge run atomic/legacy_extended/u32 -o r.json"), 1);
    assert_contains(shell("clgauge repro r.json atomic/legacy_extended/u32 -o case").out,
                    "The case shows the fault");
}

TEST(a_log_without_an_order_fails_and_repro_says_why_it_cannot_show_that) {
    edit_kernel("atomic/common.cl", "(LOG(0) = (call),", "(LOG(0) = (call), LOG(0) += id == 9,");
    assert_status(shell("clgauge run atomic/exchange/u32 -o r.json"), 1);
    const json_t *record =
        find_record(load_json("r.json"), "atomic/exchange/u32", "relaxed work_group", "", 1);
    assert_contains(get_string(record, "reason"),
                    "atomic_exchange on an object in global memory in work-item 9,");
    assert_contains(shell("clgauge repro r.json atomic/exchange/u32 -o case | tr -s ' \\n' ' '").out,
                    "depend on the order of the work-items");
}
