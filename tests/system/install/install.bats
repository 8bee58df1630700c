#!/usr/bin/env bats
# make install, uninstall and deb, from a checkout that is then removed.
# shellcheck disable=SC2154 # the helpers set place and stderr
load helpers
# shellcheck disable=SC2034 # bats reads it
BATS_TEST_TIMEOUT=240

# The sources, with the programs under test in place of a build.
copy_checkout() {
	mkdir -p "$place/checkout/build"
	(cd "$ROOT" && cp -r Makefile LICENSE CHANGELOG.md docs man scripts cli "$place/checkout" &&
		cp --parents ./*/part.mk ./*/*/part.mk ./*/*/*/part.mk "$place/checkout")
	cp "$PHTRACE" "$(dirname "$PHTRACE")"/{phtrace-*,libphtrace-*.so} "$place/checkout/build"
}

make_there() {
	LIMIT_SECONDS=100 limited make --silent --no-print-directory -C "$place/checkout" --assume-old=all "$@"
}

files_in() {
	find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort
}

@test "uninstall removes what install put under DESTDIR and PREFIX, and nothing else" {
	copy_checkout
	local stage="$place/a stage" page
	mkdir -p "$stage/opt/it's/bin"
	touch "$stage/opt/it's/bin/other"
	(umask 077 && make_there install DESTDIR="$stage" PREFIX="/opt/it's")
	cd "$stage/opt/it's"
	test -x bin/phtrace -a -x lib/phtrace/phtrace-play
	ls share/{bash-completion/completions/phtrace,zsh/site-functions/_phtrace,doc/phtrace/internals/architecture.md}
	for page in "$ROOT"/man/*.1; do
		cmp "$page" "share/man/man1/${page##*/}"
	done
	same "$(find lib share bin/phtrace ! -perm -o+r)" ""
	make_there uninstall DESTDIR="$stage" PREFIX="/opt/it's"
	same "$(files_in "$stage")" "opt/it's/bin/other"
	same "$(find "$stage" -name '*phtrace*')" ""
}

@test "PREFIX may begin with a tilde, and phtrace finds its parts through a link" {
	copy_checkout
	# shellcheck disable=SC2088 # make has to expand it
	HOME=$place make_there install PREFIX='~/my tools'
	rm -r "$place/checkout"
	prefix=$place/links
	install -d "$prefix/bin"
	ln -s "$place/my tools/bin/phtrace" "$prefix/bin"
	traces_and_patches
}

@test "the package's phtrace does everything for a user who is not root" {
	copy_checkout
	make_there deb DEB_FOLDER="$place"
	rm -r "$place/checkout"
	local package=("$place"/phtrace_*.deb)
	same "phtrace $(dpkg-deb --field "${package[@]}" Version)" "$(phtrace -version)"
	run -0 dpkg-deb --field "${package[@]}" Depends
	contains "$output" libc6
	[[ $output != *mpi* && $output != *llvm* ]]
	contains "$(dpkg-deb --field "${package[@]}" Recommends)" openmpi-bin
	same "$(dpkg-deb --contents "${package[@]}" | grep -v ' root/root ')" ""
	dpkg-deb --extract "${package[@]}" "$place/system"
	prefix=$place/system/usr
	ls "$prefix"/share/{man/man1/phtrace.1.gz,zsh/vendor-completions/_phtrace,doc/phtrace/copyright}
	does_everything
}

@test "without Open MPI the player is left out, and only play is refused" {
	copy_checkout
	prefix=$place/prefix
	make_there install PREFIX="$prefix" OPENMPI="$place/none"
	same "$(files_in "$prefix/lib/phtrace" | xargs)" "libphtrace-clock.so libphtrace-opencl.so phtrace-analyser phtrace-source"
	makes_a_plan
	installed 125 play plan -- ./rows 8 20
	contains "$stderr" "phtrace-play is not installed"
}

@test "a library that a part lacks is named" {
	prefix=$place/prefix
	install -D -t "$prefix/bin" "$PHTRACE"
	install -d "$prefix/lib/phtrace"
	gcc -shared -o libgone.so -xc /dev/null
	(umask 022 && gcc -o "$prefix/lib/phtrace/phtrace-analyser" "$ROOT/examples/columns.c" -Wl,--no-as-needed -L. -lgone)
	install -m 644 "$ROOT/tests/system/opencl/tracees/features.cl" .
	installed 125 kernel features.cl -global 4
	contains "$stderr" "phtrace-analyser needs libgone.so, which is not installed"
}
