#!/usr/bin/env bats
# Seeded random kernels, run in Oclgrind: no access is missed, and what is called certain is true.
# For more of them: OPENCL_SEED=1000 OPENCL_KERNELS=500 TEST_WAIT_SECONDS=120 bats tests/system/opencl/oracle.bats
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "random kernels agree with Oclgrind" {
	g++ -std=c++17 -fPIC -shared -fno-rtti -DCL_TARGET_OPENCL_VERSION=300 -isystem "$(llvm-config-14 --includedir)" \
		"$BATS_TEST_DIRNAME/footprint.cpp" -o footprint.so -loclgrind -lLLVM-14
	build_host runner
	# The oclgrind command would put its own library in front of the loader and its layers.
	mkdir vendors
	echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >vendors/oclgrind.icd
	export OCL_ICD_VENDORS=$PWD/vendors OCLGRIND_PLUGINS=$PWD/footprint.so
	LIMIT_SECONDS=$((3 * LIMIT_SECONDS))
	run -0 limited python3 "$BATS_TEST_DIRNAME/compare.py" "$PHTRACE" ./runner "${OPENCL_SEED:-0}" "${OPENCL_KERNELS:-80}"
	# Saying nothing would agree too.
	jq -e '.exact > .kernels * 0.65 and .independent + .conflicting > .kernels * 0.85' <<<"$output"
}
