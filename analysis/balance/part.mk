# Task traces are JSON, and vt compresses its own with Brotli.
LIBS_analysis += -ljansson -lbrotlidec -lm
MODULES += libbrotlidec
PACKAGES += libbrotli-dev
PACKAGES_test += brotli libxml2-utils

.PHONY: bench-balance
bench: bench-balance
bench-balance: $(BUILD)/phtrace
	PHTRACE="$(abspath $<)" tests/system/balance/run
PACKAGES_bench-balance = jq
