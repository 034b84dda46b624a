# make test-sanitized   build with clang under AddressSanitizer and UBSan, and run the Check tests

SANITIZED := $(BUILD)/sanitized
SANITIZER_LOGS := $(abspath $(SANITIZED))/logs

# Some tests crash a driver on purpose, so the sanitizers leave signals alone. They write to files, because
# the parent would take a worker's report for a driver's crash and try again.
# intercept_tls_get_addr=0: when a thread-local block begins 16 bytes into a page, the sanitizers take what
# precedes it for a header of glibc 2.19, and the leak check then crashes (one process in 256).
# new_delete_type_mismatch=0: Oclgrind deletes an image as if it were a buffer.
# No pointer-overflow: it reports NULL + 0, the end of an empty list. Reads outside an array are still caught.
.PHONY: test-sanitized
test-sanitized:
	@ci/setup test sanitize
	@$(SUBMAKE) BUILD=$(SANITIZED) CC=$(or $(CLANG),clang) \
	    CFLAGS='-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover=all' all $(SANITIZED)/clgauge-tests
	@rm -rf $(SANITIZER_LOGS) && mkdir $(SANITIZER_LOGS)
	@export ASAN_OPTIONS=log_path=$(SANITIZER_LOGS)/report:handle_segv=0:handle_sigfpe=0:handle_sigbus=0:use_sigaltstack=0:allocator_may_return_null=1:intercept_tls_get_addr=0:new_delete_type_mismatch=0; \
	    export UBSAN_OPTIONS=print_stacktrace=1:$$ASAN_OPTIONS; \
	    export LSAN_OPTIONS=suppressions=$(abspath ci/driver-leaks.txt):print_suppressions=0; \
	    $(call run_suites,$(SANITIZED)); status=$$?; \
	    if grep -r -h -A25 -E 'ERROR|runtime error|fatal error' $(SANITIZER_LOGS); then exit 1; fi; exit $$status
