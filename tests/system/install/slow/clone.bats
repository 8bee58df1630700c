#!/usr/bin/env bats
# A newcomer's way, from a clone of the last commit. It compiles everything, so only `make test-clone` runs it.
# shellcheck disable=SC2154 # the helpers set place and stderr
load ../helpers
# shellcheck disable=SC2034 # bats reads it
BATS_TEST_TIMEOUT=1800

@test "a user who is not root builds and installs a clone, without Open MPI and then with it, and as a package" {
	prefix="$place/home/my tools"
	git clone --quiet "file://$ROOT" "a clone"
	chmod -R a+rwX "a clone"
	LIMIT_SECONDS=1500 run -0 as_user make -s -C "a clone" -j"$(nproc)" install PREFIX="$prefix" OPENMPI=/none
	contains "$output" "phtrace-play is left out"
	traces_and_patches
	analyses_a_launch
	makes_a_plan
	installed 125 play plan -- ./rows 8 20

	LIMIT_SECONDS=300 as_user make -s -C "a clone" install PREFIX="$prefix"
	LIMIT_SECONDS=300 as_user make -s -C "a clone" deb DEB_FOLDER="$PWD"
	rm -rf "a clone"
	does_everything

	dpkg-deb --extract phtrace_*.deb "$place/system"
	prefix=$place/system/usr
	checks_the_demo
}
