// The accesses that a call makes. Whatever is not known here may read and write all that it is given.
#include "opencl-shim/analyser/lowering.h"

struct site {
	struct lowering *lowering;
	LLVMValueRef call;
	struct builtin builtin;
	unsigned operands;
};

static uint32_t file_of(const struct site *site)
{
	static const char own_text[] = "<stdin>";
	struct model *model = site->lowering->model;
	unsigned length = 0;
	const char *name = LLVMGetDebugLocFilename(site->call, &length);
	if (!length || (length == strlen(own_text) && memcmp(name, own_text, length) == 0))
		return NO_INDEX;
	for (size_t at = model->accesses.count; at--;) {
		const char *known = model_text(model, model->accesses.items[at].file);
		if (known && strlen(known) == length && memcmp(known, name, length) == 0)
			return model->accesses.items[at].file;
	}
	return model_add_text(model, name, length);
}

static void add(const struct site *site, struct model_access access, enum direction direction)
{
	access.file = file_of(site);
	access.line = LLVMGetDebugLocLine(site->call);
	for (enum direction one = DIRECTION_READ; one <= DIRECTION_WRITE; one++) {
		access.writes = one == DIRECTION_WRITE;
		if (direction & one)
			vec_push(&site->lowering->model->accesses, access);
	}
}

static bool is_buffer(const struct site *site, unsigned operand)
{
	return operand < site->operands && may_be_buffer(LLVMGetOperand(site->call, operand));
}

static uint32_t element_size(const struct site *site, unsigned operand)
{
	LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(site->call, operand)));
	return LLVMTypeIsSized(type) ? LLVMABISizeOfType(site->lowering->layout, type) : 0;
}

static struct model_access access_through(const struct site *site, unsigned operand, uint32_t size)
{
	return (struct model_access){ .base = lower_operand(site->lowering, site->call, operand, LANE_BASE),
		                      .offset =
		                              lower_operand(site->lowering, site->call, operand, LANE_OFFSET),
		                      .count = NO_INDEX,
		                      .stride = NO_INDEX,
		                      .size = size };
}

static uint32_t scaled(const struct site *site, unsigned operand, uint64_t factor)
{
	struct lowering *lowering = site->lowering;
	uint32_t number = lower_operand(lowering, site->call, operand, 0);
	return make_with(lowering, OP_MULTIPLY, false, make_resize(lowering, number, OFFSET_WIDTH, false),
	                 factor);
}

static void add_marked(const struct site *site, enum direction direction)
{
	LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(site->call, 1));
	bool is_fixed = size && LLVMConstIntGetZExtValue(size) - 1 < UINT32_MAX;
	struct model_access access = access_through(site, 0, is_fixed ? LLVMConstIntGetZExtValue(size) : 1);
	if (!is_fixed) {
		access.count = scaled(site, 1, 1);
		access.stride = make_constant(site->lowering, OFFSET_WIDTH, 1);
	}
	add(site, access, direction);
}

/** vloadn, vstoren and their forms for halves; the aligned forms keep three halves in the room of four. */
static void add_vector(const struct site *site, enum direction direction)
{
	unsigned pointer = site->operands - 1;
	if (!is_buffer(site, pointer))
		return;
	const char *name = site->builtin.name;
	unsigned count = strtoul(name + strcspn(name, "123456789"), NULL, 10) ?: 1;
	uint32_t element = element_size(site, pointer);
	struct model_access access = access_through(site, pointer, count * element);
	unsigned room = count == 3 && strstr(name, "a_half") ? 4 : count;
	access.offset = make_binary(site->lowering, OP_ADD, false, access.offset,
	                            scaled(site, pointer - 1, room * element));
	add(site, access, direction);
}

static void add_copy(const struct site *site, bool is_strided)
{
	for (unsigned side = 0; side < 2; side++) {
		if (!is_buffer(site, side))
			continue;
		struct model_access access = access_through(site, side, element_size(site, side));
		access.count = scaled(site, 2, 1);
		access.stride = is_strided ? scaled(site, 3, access.size)
		                           : make_constant(site->lowering, OFFSET_WIDTH, access.size);
		add(site, access, side ? DIRECTION_READ : DIRECTION_WRITE);
	}
}

static void add_atomic(const struct site *site)
{
	const char *name = site->builtin.name;
	bool compares = strstr(name, "cmpxchg") || strstr(name, "compare_exchange") ||
	                LLVMIsAAtomicCmpXchgInst(site->call);
	for (unsigned operand = 0; operand < 2; operand++) { // the second holds the expected value
		if (!is_buffer(site, operand))
			continue;
		struct model_access access = access_through(site, operand, element_size(site, operand));
		access.atomic = !operand && !strstr(name, "_init");
		if (!strstr(name, "_store") && !strstr(name, "_init") && !strstr(name, "_clear"))
			add(site, access, DIRECTION_READ);
		access.doubts = compares ? DOUBT_DATA : 0;
		if (!strstr(name, "_load"))
			add(site, access, DIRECTION_WRITE);
	}
}

static void add_anywhere(const struct site *site, enum direction direction, unsigned doubts)
{
	for (unsigned operand = 0; operand < site->operands; operand++) {
		if (!is_buffer(site, operand))
			continue;
		struct model_access access = access_through(site, operand, 0);
		access.doubts = doubts;
		add(site, access, direction);
		if (strstr(site->builtin.name, "_image")) // the sampler is a pointer too
			return;
	}
}

static void add_everything(const struct site *site)
{
	add(site,
	    (struct model_access){ .base = make_constant(site->lowering, BASE_WIDTH, BASE_ANY),
	                           .offset = make_constant(site->lowering, OFFSET_WIDTH, 0),
	                           .count = NO_INDEX,
	                           .stride = NO_INDEX,
	                           .doubts = DOUBT_CODE },
	    DIRECTION_UPDATE);
}

static bool is_among(const struct builtin *builtin, const char *names)
{
	for (size_t length; *names; names += length + (names[length] == ' ')) {
		length = strcspn(names, " ");
		bool is_prefix = names[length - 1] == '*';
		if (strncmp(builtin->name, names, length - is_prefix) == 0 &&
		    (is_prefix || !builtin->name[length]))
			return true;
	}
	return false;
}

static void add_of_builtin(const struct site *site)
{
	const struct builtin *builtin = &site->builtin;
	unsigned last = site->operands - 1;
	if (is_among(builtin, "vload* vstore*"))
		add_vector(site, starts_with(builtin->name, "vload") ? DIRECTION_READ : DIRECTION_WRITE);
	else if (is_among(builtin, "atomic_* atom_*"))
		add_atomic(site);
	else if (is_among(builtin, "async_work_group_copy async_work_group_strided_copy"))
		add_copy(site, strstr(builtin->name, "strided"));
	else if (is_among(builtin, "fract frexp lgamma_r modf remquo sincos") && is_buffer(site, last))
		add(site, access_through(site, last, element_size(site, last)), DIRECTION_WRITE);
	else if (is_among(builtin, "read_image* write_image*"))
		add_anywhere(site, starts_with(builtin->name, "read") ? DIRECTION_READ : DIRECTION_WRITE,
		             DOUBT_DEVICE);
	else if (!is_among(builtin, "prefetch get_image_* get_fence wait_group_events"))
		add_anywhere(site, DIRECTION_UPDATE, DOUBT_CODE);
}

void lower_accesses(struct lowering *lowering, LLVMValueRef call)
{
	bool is_call = LLVMIsACallInst(call);
	struct site site = { lowering, call, builtin_of(call), is_call ? LLVMGetNumArgOperands(call) : 1 };
	const struct builtin *builtin = &site.builtin;
	note_geometry_use(lowering, call, builtin);
	if (!is_call)
		add_atomic(&site);
	else if (name_is(builtin, READ_MARKER) || name_is(builtin, WRITE_MARKER))
		add_marked(&site, name_is(builtin, READ_MARKER) ? DIRECTION_READ : DIRECTION_WRITE);
	else if (builtin->is_mangled)
		add_of_builtin(&site);
	else if (name_is(builtin, "printf"))
		add_anywhere(&site, DIRECTION_READ, DOUBT_CODE);
	else if (strstr(builtin->name, "_pipe"))
		add_anywhere(&site, DIRECTION_UPDATE, DOUBT_DEVICE);
	else if (!is_among(builtin,
	                   "llvm.* __translate_sampler_initializer __to_global __to_local __to_private"))
		add_everything(&site);
}
