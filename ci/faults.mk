# make known-faults        renew the list of known faults, and its tables in docs/drivers.md, from reports/devices
# make test-known-faults   fail if either is out of date; part of `make test`
.PHONY: known-faults test-known-faults
TEST_TARGETS += test-known-faults

$(BUILD)/reports/faults/known.o: reports/faults/known.tsv

# A fault is listed from the first file that has it, and an exhaustive run covers the fewest tests.
PUBLISHED := $(sort $(wildcard reports/devices/*.json))
$(BUILD)/known.tsv: $(BUILD)/clgauge $(PUBLISHED)
	@$(BUILD)/clgauge report $(filter-out %-exhaustive.json,$(PUBLISHED)) $(filter %-exhaustive.json,$(PUBLISHED)) \
	    --format faults >$@.new && mv $@.new $@

$(BUILD)/drivers.md: $(BUILD)/known.tsv docs/drivers.md ci/known-faults.awk
	@awk -f ci/known-faults.awk $(BUILD)/known.tsv docs/drivers.md >$@.new && mv $@.new $@

known-faults: $(BUILD)/drivers.md
	cp $(BUILD)/known.tsv reports/faults/known.tsv
	cp $(BUILD)/drivers.md docs/drivers.md

test-known-faults: $(BUILD)/drivers.md
	@diff reports/faults/known.tsv $(BUILD)/known.tsv && diff docs/drivers.md $(BUILD)/drivers.md || \
	    { echo "The known faults are out of date: run make known-faults."; exit 1; }
