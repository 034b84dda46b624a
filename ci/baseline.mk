# make test-baseline      the quick suite on PoCL against ci/baselines/; part of `make test`
# make record-baseline    write the baseline of the PoCL that is installed
.PHONY: test-baseline record-baseline
TEST_TARGETS += test-baseline
POCL_GATE = CLGAUGE=$(BUILD)/clgauge RESULTS=$(BUILD)/pocl.json ci/pocl-gate

test-baseline: all
	@$(POCL_GATE) check $(ARGS)

record-baseline: all
	@$(POCL_GATE) record $(ARGS)
