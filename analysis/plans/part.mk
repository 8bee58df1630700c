.PHONY: bench-skeletons
bench: bench-skeletons
bench-skeletons: all
	PHTRACE=$(abspath $(BUILD)/phtrace) tests/system/skeletons/run
PACKAGES_bench-skeletons = jq
PACKAGES_test += libxml2-utils
