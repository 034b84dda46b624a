/* What a crashed driver's output says of the place. */
#include "harness/process/crash_site.h"
#include "tests/support/support.h"

#define CRASHED "\nclgauge: the driver crashed in "

TEST(the_site_is_a_function_or_else_an_offset) {
    char *named = crash_site_in(CRASHED "libLLVM-15.so.1 _ZNK4llvm5Value7getNameEv +0x12\n"),
         *bare = crash_site_in(CRASHED "libpocl.so.2 ? +0x1f\n");
    ck_assert_str_eq(named, "llvm::Value::getName of libLLVM-15");
    ck_assert_str_eq(bare, "libpocl+0x1f");
    ck_assert_ptr_null(crash_site_in("Segmentation fault\n"));
    ck_assert_ptr_null(crash_site_in(CRASHED "libpocl.so.2"));
    free(named);
    free(bare);
}
END_TEST

TEST(the_last_words_are_the_line_before_it) {
    ck_assert(
        starts_with(last_words_in("first\nNo such block.\n" CRASHED "lib ? +0x1\n"), "No such block.\n"));
    ck_assert_ptr_null(last_words_in("3 warnings generated.\n" CRASHED "lib ? +0x1\n"));
    ck_assert_ptr_null(last_words_in(CRASHED "lib ? +0x1\n"));
}
END_TEST
