.PHONY: bench-costs
bench: bench-costs
bench-costs: all
	PHTRACE="$(abspath $(BUILD)/phtrace)" tests/system/costs/run
PACKAGES_bench-costs = time python3.11-dbg
PACKAGES_bench += $(PACKAGES_bench-costs)
