# make devices-page   renew the part of docs/devices.md that comes from reports/devices/
.PHONY: devices-page
devices-page: all
	@sed '/^<!-- Generated/q' docs/devices.md >$(BUILD)/devices.md
	@$(BUILD)/clgauge report $(sort $(filter-out %-exhaustive.json,$(wildcard reports/devices/*.json))) \
	    --format markdown >$(BUILD)/comparison.md
	@sed 1d $(BUILD)/comparison.md >>$(BUILD)/devices.md && cp $(BUILD)/devices.md docs/devices.md
