// Each fault must show the handler its own instruction, address and registers, and be possible to get past.
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "check.h"

enum { PAGE = 4096, MARK = 0x5eed };

static volatile int cells[8];
static char *page;
static sigjmp_buf escape;
static struct {
	int signal;
	void *address;
	greg_t rip, rcx, r11;
} volatile seen;

// Each function marks the registers that the engine likes to borrow, and takes its pointer in rdi.
#define FAULTING(name, before, instruction)                                                                  \
	void name(void *pointer);                                                                            \
	extern char name##_at[];                                                                             \
	__asm__(".text\n" #name ": mov $0x5eed, %ecx; mov %rcx, %r11; " before "\n" #name                    \
	        "_at: " instruction "\nret")

FAULTING(load, "", "mov 8(%rdi), %eax");
FAULTING(store, "", "movl $42, 16(%rdi)");
FAULTING(call_through, "", "call *24(%rdi)");
FAULTING(jump_to, "", "jmp *%rdi");
FAULTING(push_on, "mov %rdi, %rsp; add $64, %rsp", "call load");
FAULTING(divide, "xor %esi, %esi", "div %esi");
FAULTING(undefined, "", "ud2");
FAULTING(breakpoint, "int3", "");

static void on_fault(int signal, siginfo_t *info, void *context)
{
	const greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	seen.signal = signal;
	seen.address = info->si_addr;
	seen.rip = regs[REG_RIP];
	seen.rcx = regs[REG_RCX];
	seen.r11 = regs[REG_R11];
	if (info->si_addr != page + 16)
		siglongjmp(escape, 1);
	CHECK(mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
}

static void expect(void (*function)(void *), int signal, const char *rip, const void *address)
{
	seen.signal = 0;
	if (!sigsetjmp(escape, true))
		function(page);
	CHECK(seen.signal == signal && seen.rip == (greg_t)rip && seen.address == address);
	CHECK(seen.rcx == MARK && seen.r11 == MARK);
}

int main(void)
{
	static char alternate[65536];
	const int signals[] = { SIGSEGV, SIGFPE, SIGILL, SIGTRAP };
	CHECK(sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof(alternate) }, NULL) == 0);
	for (int at = 0; at < LENGTH(signals); at++)
		handle(signals[at], on_fault, SA_ONSTACK);
	page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	expect(load, SIGSEGV, load_at, page + 8);
	expect(call_through, SIGSEGV, call_through_at, page + 24);
	expect(jump_to, SIGSEGV, page, page);
	expect(push_on, SIGSEGV, push_on_at, page + 56);
	expect(divide, SIGFPE, divide_at, divide_at);
	expect(undefined, SIGILL, undefined_at, undefined_at);
	expect(breakpoint, SIGTRAP, breakpoint_at, NULL);
	expect(store, SIGSEGV, store_at, page + 16);
	CHECK(page[16] == 42);
	exercise(cells, LENGTH(cells), 0);
	return 0;
}
