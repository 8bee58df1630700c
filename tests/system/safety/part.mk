# Too slow for CI, or in need of large packages.
.PHONY: soak real-programs
PACKAGES_soak = bats jq procps
PACKAGES_real-programs = $(PACKAGES_soak) python3.11-dbg libpython3.11-testsuite sqlite3 libsqlite3-dev gfortran rustc

soak real-programs: all
	@PHTRACE=$(abspath $(BUILD)/phtrace) TEST_WAIT_SECONDS=1800 TEST_FILE_SECONDS=7200 \
		scripts/run-tests tests/system/safety/slow/$@.bats
