#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/elf/names.h"
#include "dwarf/frames/operation.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/type_record.h"

static struct type_record *record_at(struct debug *debug, uint64_t offset, int depth);

static struct type_record *new_record(struct debug *debug, uint64_t die, enum type_kind kind, uint64_t size)
{
	struct type_record *record = arena_new(debug->arena, struct type_record);
	*record = (struct type_record){
		.type = { .kind = kind, .size = size }, .debug = debug, .die = die, .bare = record
	};
	return record;
}

static struct type_record *new_alias(const struct die *die, uint64_t meant, int depth)
{
	const struct type_record *target = record_at(die->unit->debug, meant, depth + 1);
	struct type_record *record = new_record(die->unit->debug, die->offset, TYPE_VOID, 0);
	record->type = target->type;
	record->bare = target->bare;
	return record;
}

static struct type_record *new_pointer(const struct die *die)
{
	struct type_record *record =
		new_record(die->unit->debug, die->offset, TYPE_POINTER, sizeof(uint64_t));
	record->type.is_reference = die->tag != DW_TAG_pointer_type;
	record->target_die = attribute_reference(&die->type);
	return record;
}

static struct type_record *new_dimension(const struct die *die, const struct dimension *dimension,
                                         const struct type *element)
{
	struct type_record *record = new_record(die->unit->debug, die->offset, TYPE_ARRAY, 0);
	record->type.length = dimension_constant_length(dimension);
	record->type.is_variable = element->is_variable || dimension_is_variable(dimension);
	if (__builtin_mul_overflow(record->type.length, element->size, &record->type.size))
		record->type.size = 0;
	record->dimension = arena_copy(record->debug->arena, dimension, sizeof(*dimension));
	record->type.is_fortran = unit_is_fortran(die->unit);
	record->target = element;
	return record;
}

const struct type *type_reference_to(const struct type *type)
{
	struct type_record *record =
		new_record(type_record_of(type)->debug, 0, TYPE_POINTER, sizeof(uint64_t));
	record->type.is_reference = true;
	record->type.is_fortran = type->is_fortran;
	record->target = type;
	return &record->type;
}

/** Debug information gives no size for it; this is gfortran's. */
static struct type_record *new_descriptor(const struct die *die)
{
	enum { HEADER_BYTES = 40, DIMENSION_BYTES = 24 };
	struct type_record *record = new_pointer(die);
	dimension_list dimensions = array_dimensions(die);
	record->type = (struct type){ .kind = TYPE_POINTER,
		                      .size = HEADER_BYTES + DIMENSION_BYTES * dimensions.count,
		                      .is_descriptor = true,
		                      .is_allocatable = die->allocated.kind != ATTRIBUTE_ABSENT };
	record->rank = dimensions.count;
	record->dimension = arena_adopt(record->debug->arena, dimensions.items);
	return record;
}

static struct type_record *new_array(const struct die *die, int depth)
{
	if (die->data_location.kind)
		return new_descriptor(die);
	struct type_record *record = record_at(die->unit->debug, attribute_reference(&die->type), depth + 1);
	dimension_list dimensions = array_dimensions(die);
	for (size_t i = dimensions.count; i-- > 0;) {
		record = new_dimension(die, &dimensions.items[i], &record->type);
		record->row = i;
	}
	vec_free(&dimensions);
	if (die->is_vector.number)
		return new_record(die->unit->debug, die->offset, TYPE_SCALAR,
		                  ph_max(attribute_number(&die->size), record->type.size));
	return record;
}

/** clang leaves std::string's definition to libstdc++, whose ABI fixes its size. */
static uint64_t size_fixed_by_abi(const struct die *die)
{
	enum { STRING_SIZE = 32 };
	struct die_child parent;
	struct die scope;
	if (!die->name.text || !starts_with(die->name.text, "basic_string<") ||
	    !die_parent(die->unit->debug, die->offset, &parent) ||
	    !die_read(die->unit->debug, parent.offset, &scope))
		return 0;
	return scope.name.text && strcmp(scope.name.text, "__cxx11") == 0 &&
	                       strstr(die->name.text, "std::allocator<")
	               ? STRING_SIZE
	               : 0;
}

/** gfortran keeps a `class` in a struct, which begins with the pointer or descriptor. NULL for other structs.
 */
static struct type_record *new_polymorphic(const struct die *die, int depth)
{
	if (!unit_is_fortran(die->unit) || !die->name.text || !starts_with(die->name.text, "__class_"))
		return NULL;
	struct debug *debug = die->unit->debug;
	die_children children = die_list_children(debug, die->offset);
	struct die data;
	bool has_data = children.count && die_read(debug, children.items[0].offset, &data);
	vec_free(&children);
	const struct type_record *pointer =
		has_data ? record_at(debug, attribute_reference(&data.type), depth + 1)->bare : NULL;
	if (!pointer || pointer->type.kind != TYPE_POINTER)
		return NULL;
	struct type_record *record = arena_copy(debug->arena, pointer, sizeof(*pointer));
	record->bare = record;
	record->name = NULL;
	record->type.size = attribute_number(&die->size);
	record->type.is_polymorphic = true;
	return record;
}

static struct type_record *new_aggregate(const struct die *die, int depth)
{
	struct type_record *polymorphic = new_polymorphic(die, depth);
	if (polymorphic)
		return polymorphic;
	enum type_kind kind = die->tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	if (!die->is_declaration.number)
		return new_record(die->unit->debug, die->offset, kind, attribute_number(&die->size));
	uint64_t size = size_fixed_by_abi(die);
	uint64_t definition = size ? 0 : type_find_definition(die);
	return definition ? new_alias(die, definition, depth)
	                  : new_record(die->unit->debug, die->offset, size ? kind : TYPE_VOID, size);
}

static struct type_record *new_scalar(const struct die *die, int depth)
{
	uint64_t size = attribute_number(&die->size);
	uint64_t underlying = attribute_reference(&die->type);
	if (!size && die->tag == DW_TAG_ptr_to_member_type) // one to a function also holds an adjustment
		size = record_at(die->unit->debug, underlying, depth + 1)->type.kind == TYPE_FUNCTION ? 16
		                                                                                      : 8;
	else if (!size && underlying)
		size = record_at(die->unit->debug, underlying, depth + 1)->type.size;
	else if (!size && die->name.text && strcmp(die->name.text, "decltype(nullptr)") == 0)
		size = sizeof(uint64_t);
	struct type_record *record =
		new_record(die->unit->debug, die->offset, size ? TYPE_SCALAR : TYPE_VOID, size);
	uint64_t encoding = attribute_number(&die->encoding);
	record->type.is_unsigned = encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char;
	record->type.is_floating = encoding == DW_ATE_float || encoding == DW_ATE_complex_float;
	return record;
}

static struct type_record *build_record(const struct die *die, int depth)
{
	if (die->signature.kind)
		return new_alias(die, attribute_reference(&die->signature), depth);
	switch (die->tag) {
	case DW_TAG_typedef:
	case DW_TAG_template_alias:
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return new_alias(die, attribute_reference(&die->type), depth);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return new_pointer(die);
	case DW_TAG_array_type:
		return new_array(die, depth);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return new_aggregate(die, depth);
	case DW_TAG_subroutine_type:
		return new_record(die->unit->debug, die->offset, TYPE_FUNCTION, 0);
	default:
		return new_scalar(die, depth);
	}
}

static struct type_record *record_at(struct debug *debug, uint64_t offset, int depth)
{
	if (depth > MAX_TYPE_DEPTH)
		offset = 0;
	struct type_record *record = u64_map_get(&debug->types, offset);
	if (record)
		return record;
	struct die die;
	record = die_resolve(debug, offset, &die) ? build_record(&die, depth)
	                                          : new_record(debug, 0, TYPE_VOID, 0);
	record->type.is_fortran = die.unit && unit_is_fortran(die.unit);
	u64_map_put(&debug->types, offset, record);
	return record;
}

const struct type *type_at(struct debug *debug, uint64_t offset)
{
	return &record_at(debug, offset, 0)->type;
}

const struct type *type_target(const struct type *type)
{
	struct type_record *record = type_record_of(type)->bare;
	if (!record->target && type->kind == TYPE_POINTER)
		record->target = type_at(record->debug, record->target_die);
	return record->target;
}

static bool is_aggregate(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static const struct type *first_argument_in(struct debug *debug, uint64_t offset, bool may_open_pack)
{
	const struct type *argument = NULL;
	die_children children = die_list_children(debug, offset);
	for (size_t i = 0; i < children.count && !argument; i++) {
		struct die parameter;
		if (children.items[i].tag == DW_TAG_template_type_parameter &&
		    die_read(debug, children.items[i].offset, &parameter))
			argument = type_at(debug, attribute_reference(&parameter.type));
		else if (children.items[i].tag == DW_TAG_GNU_template_parameter_pack && may_open_pack)
			argument = first_argument_in(debug, children.items[i].offset, false);
	}
	vec_free(&children);
	return argument;
}

const struct type *type_first_argument(const struct type *type)
{
	struct type_record *record = type_record_of(type)->bare;
	if (!record->argument_read && is_aggregate(type))
		record->argument = first_argument_in(record->debug, record->die, true);
	record->argument_read = true;
	return record->argument;
}

/** False for a virtual base, whose place is computed at run time. */
static bool member_offset(const struct die *die, uint64_t *ret)
{
	*ret = attribute_number(&die->member_location);
	if (die->member_location.kind != ATTRIBUTE_BYTES)
		return die->member_location.kind == ATTRIBUTE_ABSENT ||
		       die->member_location.kind == ATTRIBUTE_NUMBER;
	struct cursor cursor = cursor_at(attribute_bytes(&die->member_location), 0);
	struct dwarf_op operation;
	if (!operation_next(&cursor, &operation) || operation.code != DW_OP_plus_uconst ||
	    cursor_left(&cursor))
		return false;
	*ret = operation.first;
	return true;
}

static bool read_member(struct debug *debug, const struct die_child *child, struct member *ret)
{
	struct die die;
	if ((child->tag != DW_TAG_member && child->tag != DW_TAG_inheritance) ||
	    !die_read(debug, child->offset, &die))
		return false;
	if (die.is_declaration.number || die.bit_size.kind || !member_offset(&die, &ret->offset))
		return false;
	ret->name = die.name.text;
	ret->type = type_at(debug, attribute_reference(&die.type));
	return true;
}

/** An insertion sort: members nearly always come in order, and a union's must stay as declared. */
static void insert_member(struct member *members, size_t count, struct member member)
{
	for (; count && members[count - 1].offset > member.offset; count--)
		members[count] = members[count - 1];
	members[count] = member;
}

static void read_members(struct type_record *record)
{
	die_children children = die_list_children(record->debug, record->die);
	struct member *members = ph_calloc(children.count + 1, sizeof(*members));
	vec_each(child, &children) {
		struct member member;
		if (read_member(record->debug, child, &member) && type_record_of(member.type)->bare != record)
			insert_member(members, record->member_count++, member);
	}
	record->members = arena_copy(record->debug->arena, members, record->member_count * sizeof(*members));
	free(members);
	vec_free(&children);
}

size_t type_members(const struct type *type, const struct member **ret)
{
	struct type_record *record = type_record_of(type)->bare;
	if (!record->members_read && is_aggregate(type))
		read_members(record);
	record->members_read = true;
	*ret = record->members;
	return record->member_count;
}
