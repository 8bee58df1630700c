// The instructions that phtrace generates, read back by Zydis. This covers AVX-512 on processors without it.
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <Zydis/Zydis.h>
#include <cmocka.h>

#include "disasm/encode/x86.h"

static uint8_t bytes[INSN_MAX_LENGTH];
static struct x86_code code = { bytes, 0x7f0000000000, 0 };

/** Takes all that was written since the last call. */
static void expect_text(const char *wanted)
{
	ZydisDisassembledInstruction insn;
	assert_true(ZYAN_SUCCESS(
		ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, code.address, bytes, code.at, &insn)));
	// Zydis gives the operand's size for some forms only; the register says it too.
	char *size = strstr(insn.text, " ptr ");
	if (size)
		memmove(strchr(insn.text, ' '), size + strlen(" ptr"), strlen(size) - strlen(" ptr") + 1);
	assert_string_equal(insn.text, wanted);
	assert_int_equal(insn.info.length, code.at);
	code.at = 0;
}

static void stores_every_vector_register(void **state)
{
	(void)state;
	char wanted[64];
	for (uint8_t number = 0; number < 32; number++)
		for (uint8_t words = 2; words <= 8; words *= 2) {
			x86_store_wide(&code, x86_at(number % 2 ? GPR_R12 : GPR_RSI, 24),
			               (struct wide_register){ WIDE_VECTOR, number, 8 * words });
			snprintf(wanted, sizeof(wanted), "%smovups [%s+0x18], %cmm%d",
			         words > 2 || number >= 16 ? "v" : "", number % 2 ? "r12" : "rsi",
			         "xyz"[words / 4], number);
			expect_text(wanted);
		}
}

static void stores_masks(void **state)
{
	(void)state;
	x86_store_wide(&code, x86_at(GPR_R11, 16), (struct wide_register){ WIDE_OPMASK, 7, 8 });
	expect_text("kmovq [r11+0x10], k7");
	x86_store_wide(&code, x86_at(GPR_RBP, 16), (struct wide_register){ WIDE_OPMASK, 1, 2 });
	expect_text("kmovw [rbp+0x10], k1");
	x86_store_wide(&code, x86_at(GPR_R13, 8), (struct wide_register){ WIDE_MMX, 5, 8 });
	expect_text("movq [r13+0x08], mm5");
}

static void takes_every_form_of_address(void **state)
{
	(void)state;
	x86_address(&code, GPR_R10,
	            (struct address_form){
			    .base = GPR_RSP, .index = GPR_R12, .scale = 8, .displacement = -4096 });
	expect_text("lea r10, [rsp+r12*8-0x1000]");
	x86_address(&code, GPR_RCX,
	            (struct address_form){ .base = GPR_NONE,
	                                   .index = GPR_RBP,
	                                   .scale = 4,
	                                   .segment = SEGMENT_FS,
	                                   .displacement = 8 });
	expect_text("lea rcx, [rbp*4+0x08]");
	x86_address(
		&code, GPR_RAX,
		(struct address_form){ .base = GPR_R13, .index = GPR_RAX, .scale = 2, .is_32_bit = true });
	expect_text("lea rax, [r13d+eax*2]");
	x86_load(&code, GPR_R11,
	         (struct address_form){ GPR_NONE, GPR_NONE, 1, SEGMENT_GS, .displacement = 128 });
	expect_text("mov r11, gs:[0x0000000000000080]");
}

static void computes_with_every_kind_of_operand(void **state)
{
	(void)state;
	x86_compute(&code, X86_SUBTRACT, GPR_R9, x86_at(GPR_R12, 400));
	expect_text("sub r9, [r12+0x190]");
	x86_compute_with_register(&code, X86_COMPARE, GPR_RAX, GPR_R15);
	expect_text("cmp rax, r15");
	x86_compute_with_constant(&code, X86_ADD, GPR_RBX, 127);
	expect_text("add rbx, 0x7F");
	x86_compute_with_constant(&code, X86_AND, GPR_R8, 128);
	expect_text("and r8, 0x80");
	x86_compute_in_memory(&code, X86_ADD, x86_at(GPR_R15, 8), 1000);
	expect_text("add [r15+0x08], 0x3E8");
	x86_multiply(&code, GPR_R10, x86_at(GPR_RSP, 8));
	expect_text("imul r10, [rsp+0x08]");
	x86_shift_right(&code, GPR_R11, 6);
	expect_text("shr r11, 0x06");
	x86_move(&code, GPR_RDI, GPR_R15);
	expect_text("mov rdi, r15");
	x86_call_through(&code, GPR_RAX);
	expect_text("call rax");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stores_every_vector_register),
		cmocka_unit_test(stores_masks),
		cmocka_unit_test(takes_every_form_of_address),
		cmocka_unit_test(computes_with_every_kind_of_operand),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
