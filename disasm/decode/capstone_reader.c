#include "disasm/decode/capstone_reader.h"

#include "core/memory.h"
#include "disasm/decode/capstone_access.h"

struct capstone_reader {
	csh handle;
	cs_insn *scratch;
};

struct ph_error *capstone_reader_create(struct capstone_reader **ret)
{
	// Each major version numbers the instructions anew.
	int major, minor;
	cs_version(&major, &minor);
	if (major != CS_API_MAJOR)
		return ph_error_hint(
			ph_error_new("phtrace was compiled for Capstone %d, but linked with %d.%d",
		                     CS_API_MAJOR, major, minor),
			"build it again, with CPPFLAGS and LDFLAGS naming the same Capstone");
	csh handle;
	cs_err failure = cs_open(CS_ARCH_X86, CS_MODE_64, &handle);
	if (failure != CS_ERR_OK)
		return ph_error_hint(ph_error_new("cannot start Capstone: %s", cs_strerror(failure)),
		                     "install a Capstone that was built with x86 support");
	cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	struct capstone_reader *reader = ph_new(struct capstone_reader);
	*reader = (struct capstone_reader){ .handle = handle, .scratch = cs_malloc(handle) };
	if (!reader->scratch)
		ph_out_of_memory();
	*ret = reader;
	return NULL;
}

void capstone_reader_destroy(struct capstone_reader *reader)
{
	cs_free(reader->scratch, 1);
	cs_close(&reader->handle);
	free(reader);
}

static enum gpr gpr_of(x86_reg reg)
{
	static const x86_reg first_eight[] = { X86_REG_RAX, X86_REG_RCX, X86_REG_RDX, X86_REG_RBX,
		                               X86_REG_RSP, X86_REG_RBP, X86_REG_RSI, X86_REG_RDI };
	if (reg >= X86_REG_R8 && reg <= X86_REG_R15)
		return GPR_R8 + (reg - X86_REG_R8);
	for (size_t i = 0; i < ARRAY_LENGTH(first_eight); i++)
		if (first_eight[i] == reg)
			return (enum gpr)i;
	return GPR_NONE;
}

static enum segment segment_of(x86_reg reg)
{
	if (reg == X86_REG_FS)
		return SEGMENT_FS;
	return reg == X86_REG_GS ? SEGMENT_GS : SEGMENT_NONE;
}

static struct address_form address_form_of(const cs_insn *from, const x86_op_mem *memory)
{
	struct address_form form = {
		.base = gpr_of(memory->base),
		.index = gpr_of(memory->index),
		.segment = segment_of(memory->segment),
		.rip_relative = memory->base == X86_REG_RIP,
		.displacement = memory->disp,
	};
	form.scale = form.index == GPR_NONE ? 1 : memory->scale;
	if (form.rip_relative)
		form.displacement = (int64_t)(from->address + from->size + (uint64_t)memory->disp);
	return form;
}

static void read_operands(const cs_insn *from, struct insn *insn)
{
	const cs_x86 *x86 = &from->detail->x86;
	for (size_t i = 0; i < x86->op_count && insn->operand_count < INSN_MAX_OPERANDS; i++)
		if (x86->operands[i].type == X86_OP_MEM)
			insn->operands[insn->operand_count++] = (struct mem_operand){
				.address = address_form_of(from, &x86->operands[i].mem),
				.direction = capstone_direction(from, i),
				.size = capstone_access_size(from, i),
				.lanes = 1,
				.extra_gpr = GPR_NONE,
			};
}

static void read_destination(const cs_x86_op *destination, enum flow direct, enum flow indirect,
                             struct insn *insn)
{
	insn->flow = destination->type == X86_OP_IMM ? direct : indirect;
	if (destination->type == X86_OP_IMM)
		insn->target = destination->imm;
	else if (destination->type == X86_OP_REG)
		insn->target_gpr = gpr_of(destination->reg);
}

static bool is_in_group(const cs_insn *from, uint8_t group)
{
	for (size_t i = 0; i < from->detail->groups_count; i++)
		if (from->detail->groups[i] == group)
			return true;
	return false;
}

static void read_branch(const cs_x86 *x86, struct insn *insn)
{
	enum { TWO_BYTE_ESCAPE = 0x0f };
	insn->flow = FLOW_BRANCH;
	insn->target = x86->operands[0].imm;
	insn->condition = x86->opcode[x86->opcode[0] == TWO_BYTE_ESCAPE] & 0xf;
}

static void read_flow(const cs_insn *from, struct insn *insn)
{
	const cs_x86 *x86 = &from->detail->x86;
	if (from->id == X86_INS_JMP) {
		read_destination(&x86->operands[0], FLOW_JUMP, FLOW_INDIRECT_JUMP, insn);
	} else if (from->id == X86_INS_CALL) {
		read_destination(&x86->operands[0], FLOW_CALL, FLOW_INDIRECT_CALL, insn);
	} else if (from->id == X86_INS_RET) {
		insn->flow = FLOW_RETURN;
		insn->return_pop = x86->op_count ? x86->operands[0].imm : 0;
	} else if (is_in_group(from, X86_GRP_JUMP)) {
		read_branch(x86, insn);
	}
}

bool capstone_read(struct capstone_reader *reader, struct insn *insn)
{
	const uint8_t *code = insn->bytes;
	size_t left = insn->length;
	ph_addr address = insn->address;
	if (!cs_disasm_iter(reader->handle, &code, &left, &address, reader->scratch) || left)
		return false;
	read_flow(reader->scratch, insn);
	read_operands(reader->scratch, insn);
	return true;
}
