# Prints a C program of random loop nests. Each runs for small sizes, and notes which iteration of its outer loop
# touches each element; `main` prints the line of each nest where two iterations meet.
function pick(list,   choices, count) {
	count = split(list, choices, "|")
	return choices[1 + int(rand() * count)]
}
function subscript() {
	return pick("i|i|2 * i|-i|i * m|i * m|i * n|3 * i|0|(i + 1) * m") " + " pick("0|j|j|j|-j|2 * j|j * n|j * n|j * m|4 * j")
}
function offset() {
	return " + " pick("0|0|0|0|1|-1|2|3|n|m|-m")
}
BEGIN {
	srand(seed)
	print "int printf(const char *, ...);"
	print "int a[999], writer[999], met, stamp;"
	print "static void put(int at, int i) { met |= writer[at] > stamp && writer[at] != stamp + 50 + i; writer[at] = stamp + 50 + i; }"
	print "static void get(int at, int i) { met |= writer[at] > stamp && writer[at] != stamp + 50 + i; }"
	for (nest = 0; nest < nests; nest++) {
		loops = "for (int i = " pick("0; i < n; i++|0; i < n; i++|1; i <= n; i++|0; i < n; i += 2|n - 1; i >= 0; i--|0; i < n; i += m") ") "
		loops = loops "for (int j = " pick("0; j < m; j++|0; j < m; j++|0; j <= m; j++|1; j < m - 1; j++|i; j < n; j++|0; j < i; j++|m - 1; j >= 0; j--|0; j < 2; j++|i; j < i + m; j++") ") "
		shape = subscript()
		to = "500 + " shape offset()
		from = "500 + " (rand() < 0.8 ? shape : subscript()) offset()
		print "void nest" nest "(int n, int m) { " loops "a[" to "] = a[" from "]; }"
		checks = checks "met = 0; for (int n = 0; n < 7; n++) for (int m = 1; m < 7; m++) { stamp += 100; "
		checks = checks loops "put(" to ", i); " loops "get(" from ", i); } if (met) printf(\"%d\\n\", " nest + 5 ");\n"
	}
	print "int main(void) {\n" checks "}"
}
