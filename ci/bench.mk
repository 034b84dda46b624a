# make bench   print the figures of docs/speed.md; PARTS='scalar f64' picks some, and ci/bench lists the settings
# make bench-fuzz   the figures of docs/fuzz.md; ARGS='...' are options of clgauge fuzz

.PHONY: bench bench-fuzz
bench:
	@ci/setup run bench
	@$(SUBMAKE) all
	@CLGAUGE=$(BUILD)/clgauge ci/bench $(PARTS)

bench-fuzz:
	@ci/setup run
	@$(SUBMAKE) all
	@CLGAUGE=$(BUILD)/clgauge ci/bench-fuzz $(ARGS)
