# make bench   print the figures of docs/speed.md; PARTS='scalar f64' picks some, and ci/bench lists the settings

.PHONY: bench
bench:
	@ci/setup run bench
	@$(SUBMAKE) all
	@CLGAUGE=$(BUILD)/clgauge ci/bench $(PARTS)
