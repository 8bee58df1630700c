#!/usr/bin/env bats
# phtrace kernel: what the analyser finds, and how it is reported.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

write_kernels() {
	cat >k.cl <<-'END'
		__kernel void shift(__global float *v, int by, float unused)
		{
			size_t i = get_global_id(0);
			float next = v[i + by];
			v[i] = next;
		}
		__kernel void blur(__global const int *in, __global int *out)
		{
			size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
			out[i] = in[i] + in[i + 1];
		}
		__kernel void sometimes(__global const int *in, __global int *out)
		{
			if (in[get_global_id(0)])
				out[get_global_id(0)] = 1;
		}
	END
}

@test "each launch in features.cl is as its comment says" {
	local name options filter checked=0
	while IFS=$'\t' read -r name options filter; do
		read -ra options <<<"$options"
		kernel 0 "$TRACEES/features.cl" -cl-std=CL2.0 -name "$name" "${options[@]}"
		launch_has 0 "$filter"
		checked=$((checked + 1))
	done < <(awk '/^\/\/= / { sub(/^\/\/= /, ""); sub(/ \| /, "\t"); wanted[count++] = $0 }
		match($0, /__kernel void [a-z_]+/) {
			for (at = 0; at < count; at++)
				print substr($0, RSTART + 14, RLENGTH - 14) "\t" wanted[at]
			count = 0
		}' "$TRACEES/features.cl")
	same "$checked" "$(grep -c '^//= ' "$TRACEES/features.cl")"
}

@test "a small launch gets patterns and a conflict's lines, a large one ranges" {
	write_kernels
	kernel 0 k.cl -name shift -global 8 -local 4 -arg by=1
	contains "$output" "v: array, float*; exact R: 01111111.1 W: 11111111.0 variables: by = 1 unused: unused"
	contains "$output" "v[4]: group 1 writes it at k.cl:5, group 0 reads it at k.cl:4"
	kernel 0 k.cl -name shift -global 1M -local 64 -arg by=1M -size v=6M
	contains "$output" "R: elements 1048576-2097151 W: elements 0-1048575"
	contains "$output" "Out of bounds: k.cl:4 reads elements 1572864-2097151 of v. The work-groups are independent."
}

@test "one work-group or work-item" {
	write_kernels
	kernel 0 k.cl -name blur -global 8 -local 4 -group 1
	contains "$output" "Work-group 1: in R: 00001111.1 out W: 00001111 Work-item 4:"
	kernel 0 k.cl -name blur -global 8 -local 4 -item 6
	launch_has 0 '.group == [1] and arg("in").item.read == [[24, 32]]'
	kernel 125 k.cl -name blur -global 8 -local 4 -group 2
	contains "$stderr" "go from 0 to 1"
}

@test "a split counts its copies, and is the same from a saved trace" {
	write_kernels
	kernel 0 k.cl -name blur -global 48 -local 8 -size in=200 -size out=192 -devices 3
	launch_has 0 '.split | .safe and .sent == 204 and .fetched == 192 and .uses == ["get_group_id"] and
		.copying_everything == {sent: 1176, fetched: 576} and .devices[1].arguments[0].send == [[64, 132]]'
	contains "$output" "A global offset is not enough: the kernel uses get_group_id"
	phtrace kernel k.cl -name blur -global 48 -local 8 -size in=200 -size out=192 -o saved.pht
	rm k.cl
	phtrace report saved.pht -devices 3 -json - | cmp - report.json
}

@test "a split sends what may be left unwritten, and is refused where parts conflict" {
	write_kernels
	kernel 0 k.cl -name sometimes -global 8 -local 4 -devices 2
	launch_has 0 '.split | .offset_is_enough and .devices[1].arguments[1] == {name: "out", send: [[16, 32]], fetch: [[16, 32]]}'
	kernel 0 k.cl -name shift -global 8 -local 4 -arg by=1 -devices 2
	contains "$output" "No split over 2 devices"
}

@test "a missing argument is named only if it matters" {
	write_kernels
	kernel 0 k.cl -name shift -global 8 -local 4 -size v=40
	contains "$output" "depend on by, which has no value; give it with -arg by=VALUE"
	contains "$output" "R: ????????.?? W: 11111111.00"
	report_has '.warnings | length == 1'
}

@test "the split of a padded grid of records is planned within the time limit" {
	cat >k.cl <<-'END'
		#define AT(f, dx, dy) (f + 20 * (get_local_id(0) + dx + 128 * (get_group_id(0) + dy + 120 * (get_group_id(1) + 2))))
		#define PULL(f, dx, dy) out[AT(f, 0, 0)] = in[AT(f, dx, dy)];
		__kernel void k(__global float *in, __global float *out)
		{ PULL(0, 0, 0) PULL(2, 1, 0) PULL(4, -1, 0) PULL(6, 0, 1) PULL(8, 0, -1) PULL(10, 1, 1) PULL(12, -1, 1) }
	END
	kernel 0 k.cl -global 14400,150 -local 120,1 -devices 2
	launch_has 0 '.groups_independent and .split.safe and .split.fetched >= 14400 * 150 * 7 * 4'
}

@test "a macro that is up to the device is named, until -D or -U settles it" {
	printf '#ifndef __K_H__\n#define __K_H__\n#ifdef __SSE2__\n#define AT 1\n#else\n#define AT 2\n#endif\n#endif\n' >k.h
	printf '#include "k.h"\n__kernel void k(__global char *v) { v[AT] = 1; }\n' >k.cl
	kernel 0 k.cl -global 1
	report_has '.warnings[0] | contains("tests __SSE2__, which")'
	kernel 0 k.cl -global 1 -D__SSE2__
	report_has '.warnings == [] and .launches[0].arguments[0].written == [[1, 2]]'
	kernel 0 k.cl -global 1 -U __SSE2__
	report_has '.warnings == [] and .launches[0].arguments[0].written == [[2, 3]]'
}

@test "-D and -I, and headers beside the file" {
	mkdir source "other place"
	echo '#define NEAR 3' >source/near.h
	echo '#define FAR 20' >"other place/far.h"
	printf '#include "near.h"\n#include "far.h"\n__kernel void k(__global char *v) { v[NEAR + FAR + X + Y] = 1; }\n' >source/k.cl
	kernel 0 source/k.cl -global 1 -I "other place" -DX=100 -D 'Y=(1 + 1)'
	launch_has 0 'arg("v").written == [[125, 126]]'
}

@test "bad input is refused with what to do" {
	write_kernels
	printf '__kernel void k(__global int *v)\n{ v[0] = nope; }\n' >bad.cl
	local words message
	while IFS='|' read -r words message; do
		read -ra words <<<"$words"
		kernel 125 "${words[@]}"
		contains "$stderr" "$message"
		[[ ! -e report.json ]]
	done <<-'END'
		bad.cl -global 1|bad.cl:2:10: error: use of undeclared identifier 'nope'
		none.cl -global 1|cannot read none.cl
		k.cl -global 1|the kernels are: shift, blur, sometimes
		k.cl -name shif -global 1|no kernel named "shif"
		k.cl -name shift|needs -global
		k.cl -name shift -global 0|-global needs one to three numbers
		k.cl -name shift -global 1,2,3,4|-global needs one to three numbers
		k.cl -name shift -global 8x8 -local 4|as many numbers as -global
		k.cl -name shift -global 8 -arg bye=1|its parameters are: v, by, unused
		k.cl -name shift -global 8 -arg by=1.5|"1.5" is not a value for by
		k.cl -name shift -global 8 -arg by=8G|"8G" is not a value for by
		k.cl -name shift -global 8 -arg v=1|give its size with -size v=BYTES
		k.cl -name shift -global 8 -size by=1|give its value with -arg by=VALUE
		k.cl -name shift -global 8 -size v|-size needs NAME=BYTES
		k.cl -name shift -global 8 -o k.cl|would overwrite
		-log k.cl|not a log of launches
	END
}
