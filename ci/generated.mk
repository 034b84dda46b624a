# make test-generated   `clgauge fuzz` on Oclgrind: its kernels are clean, and planted faults are found and shrunk.
#                       It is part of `make test-kernels`. KERNELS=5000 sanitizes more.

.PHONY: test-generated
test-kernels: test-generated
test-generated: all $(BUILD)/libclgauge-mutants.so
	@ci/setup kernels
	ci/check-generated $(BUILD) $(KERNELS)
