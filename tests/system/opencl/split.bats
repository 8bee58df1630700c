#!/usr/bin/env bats
# phtrace -opencl -split, with hosts that know one of PoCL's devices. Their output must not change.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

export POCL_DEVICES="pthread pthread"

# agrees "HOST ARG..." OPTION...
agrees() {
	local command native
	read -ra command <<<"$1"
	build_host "${command[0]}"
	native=$(limited "./${command[0]}" "${command[@]:1}")
	[[ $native ]]
	trace 0 -opencl "${@:2}" -- "./${command[0]}" "${command[@]:1}"
	same "$output" "$native"
}

all_ran_on() {
	report_has ".complete and ([.launches[].ran.devices] | unique == [$1])"
}

@test "each slab sees the ids and sizes of the whole launch" {
	local scene
	for scene in geometry narrow; do
		agrees "splits $scene" -split 2
		all_ran_on 2
	done
}

@test "another platform's device helps, but with floats only under -reassociate" {
	mkdir vendors
	cp /etc/OpenCL/vendors/pocl.icd vendors
	echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >vendors/oclgrind.icd
	export OCL_ICD_VENDORS=$PWD/vendors
	POCL_DEVICES=pthread agrees "splits numbers" -split 2
	report_has '[.launches[].ran.devices] == [2, 1] and (.launches[1].ran.reason | contains("may round"))'
	POCL_DEVICES=pthread agrees "splits numbers" -split 2 -reassociate
	all_ran_on 2
}

@test "a stencil moves only its borders between steps, on three devices too" {
	local devices
	for devices in 2 3; do
		POCL_DEVICES="pthread pthread pthread" agrees "splits stencil" -split "$devices" -o run.pht
		all_ran_on "$devices"
		# Twenty steps, each of which would send two grids to a device and fetch one.
		report_has "[.launches[].ran.bytes_moved] | add < 20 * 3 * 256 * 256 * 4 * ($devices - 1) / 10"
	done
	contains "$stderr" "Ran on 3 devices; "
	phtrace report run.pht -json - | cmp - report.json
}

@test "events, profiling, callbacks and user events" {
	agrees "splits events" -split 2
	all_ran_on 2
	agrees "splits cancelled" -split 2
	launch_has 0 '.ran.split_times == 2'
}

@test "a call that fails gives the driver's error, and changes nothing" {
	agrees "splits errors" -split 2
	report_has '[.launches[] | [.times, .ran.devices]] == [[1, 2]]'
}

# with_fault KIND LAUNCH COMMAND...: the second device fails at its launch of that number.
with_fault() {
	[[ -e faulty.so ]] || gcc -shared -fPIC -o faulty.so "$TRACEES/faulty.c"
	OPENCL_LAYERS=$PWD/faulty.so FAULT=$1 FAULTY_LAUNCH=$2 "${@:3}"
}

@test "the host's device takes over from one that fails, which is then used no more" {
	with_fault refuses 3 agrees "splits in-place" -split 2
	launch_has 0 '.ran | .split_times == 2 and (.reason | contains("failed with OpenCL error -5"))'
	with_fault aborts 1 agrees "splits in-place" -split 2
	with_fault refuses 7 agrees "splits stencil" -split 2 -verify
	report_has '[.launches[].ran.split_times] == [3, 3]'
	with_fault dies 1 agrees "splits stencil" -split 2
}

@test "where a failing device had the only copy, the host gets errors and no wrong bytes" {
	local fault
	build_host splits
	for fault in aborts dies; do
		with_fault "$fault" 3 trace 1 -opencl -split 2 -- ./splits in-place
		same "${lines[*]:0:5}" "0 0 -5 -5 -5"
		contains "$stderr" "its part of add cannot be run again"
	done
}

@test "a launch that cannot be split runs on one device, and says why" {
	agrees "splits refusals" -split 2
	all_ran_on 1
	local at=0 reason
	for reason in conflict prints "out of bounds" "local size" "shared virtual memory"; do
		launch_has $((at++)) ".ran.reason | contains(\"$reason\")"
	done
	POCL_DEVICES=pthread agrees "splits stencil" -split 2
	contains "$stderr" "Ran on 1 device: there is no other OpenCL device."
}

@test "headers are those that the host built with" {
	agrees "splits headers" -split 2
	report_has '[.launches[] | [.groups_independent, .ran.devices]] == [[true, 2], [false, 1]]'
}

@test "linked programs, the host's own memory, and objects that it waits to see freed" {
	local scene
	for scene in linked lifetimes; do
		agrees "splits $scene" -split 2
		all_ran_on 2
	done
}

@test "threads launch at once" {
	agrees "splits threads" -split 2
	report_has '[.launches[].ran.split_times] == [40, 40, 40]'
}

@test "the device whose groups are quicker gets more of them" {
	agrees "splits uneven" -split 2
	launch_has 0 '.ran.groups | add == 512 and .[0] > .[1]'
}

@test "-split auto leaves short launches on one device" {
	agrees "splits stencil" -split auto
	all_ran_on 1
	launch_has 0 '.ran | .bytes_moved == 0 and (.reason | contains("faster"))'
}

@test "-verify compares with the whole launch, whose result the host gets" {
	agrees "splits stencil" -split 2 -verify
	report_has '[.launches[].ran.verified] == [true, true]'
	agrees "splits trespass" -split 2 -verify
	launch_has 0 '.ran | .verified == false and .split_times == 1'
	contains "$stderr" "Verification failed"
}

# For more of them: OPENCL_MIXTURES="$(seq 100)" bats -f random tests/system/opencl/split.bats
@test "random launches, transfers, maps and events over every kind of buffer" {
	local seed
	for seed in ${OPENCL_MIXTURES:-1 2}; do
		POCL_DEVICES="pthread pthread pthread" agrees "mixture $seed 150" -split $((2 + seed % 2))
		report_has '[.launches[] | (.kernel == "collide") == (.ran.devices == 1)] | all'
	done
}

@test "-split and -verify refuse what makes no sense" {
	trace 125 -split 2 -- true
	contains "$stderr" "-split needs -opencl"
	trace 125 -opencl -verify -- true
	contains "$stderr" "-verify needs -split"
	trace 125 -opencl -split 0 -- true
	contains "$stderr" "-split auto picks the number"
}
