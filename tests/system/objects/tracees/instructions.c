// Operands that are not one plain range: string, x87, bit and table instructions, and calls through memory.
#include "work.h"

long stored[40];            // expect stored reads=0 writes=30 phase=write-forward
int from[20];               // expect from reads=10 writes=0
int to[20];                 // expect to reads=0 writes=10
char backward[20];          // expect backward reads=0 writes=7
char scanned[20] = "abcde"; // expect scanned reads=6 writes=0
long double precise[3];     // expect precise reads=1 writes=1 element_size=16
unsigned bits[8];           // expect bits reads=1 writes=1
unsigned char lookup[256];  // expect lookup reads=1
long pushed[2];             // expect pushed reads=1 writes=1
int counters[4];            // expect counters reads=2 writes=2
char masked[32];            // expect masked reads=0 writes=3

static void nothing(void)
{
}

void (*volatile handlers[2])(void) = { nothing, nothing }; // expect handlers reads=2 writes=0

static void strings(void)
{
	void *destination = stored, *source = from;
	long count = 30;
	__asm__ volatile("rep stosq" : "+D"(destination), "+c"(count) : "a"(0L) : "memory");
	__asm__ volatile("rep stosq" : "+D"(destination), "+c"(count) : "a"(0L) : "memory"); // none left
	destination = to, count = 10 * sizeof(int);
	__asm__ volatile("rep movsb" : "+D"(destination), "+S"(source), "+c"(count) : : "memory");
	destination = backward + 10, count = 7;
	__asm__ volatile("std; rep stosb; cld" : "+D"(destination), "+c"(count) : "a"(0L) : "memory");
	destination = scanned, count = -1;
	__asm__ volatile("repne scasb" : "+D"(destination), "+c"(count) : "a"(0L) : "memory", "cc");
}

int main(void)
{
	typedef char bytes __attribute__((vector_size(16)));
	strings();
	__asm__ volatile("fldt %1; fstpt %0" : "=m"(precise[2]) : "m"(precise[0]) : "st(7)");
	__asm__ volatile("btsl %1, (%0)" : : "r"(bits + 4), "r"(-100) : "memory", "cc");
	long index = 200;
	__asm__ volatile("xlatb" : "+a"(index) : "b"(lookup) : "memory");
	__asm__ volatile("lea -128(%%rsp), %%rsp; pushq (%0); popq 8(%0); lea 128(%%rsp), %%rsp"
	                 :
	                 : "r"(pushed)
	                 : "memory");
	__atomic_fetch_add(&counters[unknown(1)], 1, __ATOMIC_SEQ_CST);
	__atomic_exchange_n(&counters[unknown(2)], 1, __ATOMIC_SEQ_CST);
	bytes mask = { 0, -1, -1, 0, 0, 0, 0, 0, 0, -1 };
	__asm__ volatile("maskmovdqu %1, %1" : : "D"(masked), "x"(mask) : "memory");
	handlers[unknown(0)]();
	handlers[unknown(1)]();
	return 0;
}
