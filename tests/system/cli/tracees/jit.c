// Generates code again and again at one address. Usage: jit writable | protected | aliased
#include <sys/mman.h>

#include "check.h"

enum { PAGE = 4096 };

static volatile int cells[8];

static void generate(unsigned char *into, int value)
{
	const unsigned char code[] = { 0xb8, value, 0, 0, 0, 0x89, 0x07, 0xc3 }; // *rdi = eax = value; return
	memcpy(into, code, sizeof(code));
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	unsigned char *code, *writable;
	if (is(argv[1], "aliased")) {
		int fd = memfd_create("code", 0);
		CHECK(ftruncate(fd, PAGE) == 0);
		writable = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
	} else {
		code = writable = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
		                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	}
	CHECK(code != MAP_FAILED && writable != MAP_FAILED);
	bool toggles = is(argv[1], "protected");
	for (int at = 0; at < LENGTH(cells); at++) {
		CHECK(!toggles || mprotect(code, PAGE, PROT_READ | PROT_WRITE) == 0);
		generate(writable, at + 1);
		CHECK(!toggles || mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
		CHECK(((int (*)(volatile int *))code)(&cells[at]) == at + 1);
		CHECK(cells[at] == at + 1);
	}
	return 0;
}
