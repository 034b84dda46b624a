# make bench-explain   print the figures of docs/explain.md: the lines that it finds, and its time

.PHONY: bench-explain
bench-explain:
	@ci/setup run bench
	@$(SUBMAKE) all
	@CLGAUGE=$(BUILD)/clgauge ci/bench-explain
