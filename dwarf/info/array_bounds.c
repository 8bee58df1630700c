// dwarf/info/array_bounds.c: the dimensions of arrays, constant or known only in a frame.
#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/type_record.h"
#include "dwarf/info/variable.h"

/** Reads the size without building the type, which in a damaged file could be the array's own. */
static uint8_t integer_size(struct debug *debug, uint64_t type)
{
	struct die die;
	for (int depth = 0; depth < MAX_TYPE_DEPTH && die_read(debug, type, &die); depth++) {
		if (die.size.kind)
			return ph_min(attribute_number(&die.size), sizeof(uint64_t));
		type = attribute_reference(&die.type);
	}
	return sizeof(uint64_t);
}

static struct bound read_bound_variable(struct debug *debug, uint64_t offset)
{
	struct bound bound = { .kind = BOUND_VARIABLE, .value = offset, .size = sizeof(uint64_t) };
	struct die variable;
	if (die_resolve(debug, offset, &variable)) {
		bound.location = die_value_location(&variable);
		bound.size = integer_size(debug, attribute_reference(&variable.type));
	}
	return bound;
}

static struct bound read_bound(const struct attribute *attribute)
{
	switch (attribute->kind) {
	case ATTRIBUTE_ABSENT:
		return (struct bound){ .kind = BOUND_MISSING };
	case ATTRIBUTE_NUMBER:
		return (struct bound){ .kind = BOUND_CONSTANT, .value = attribute->number };
	case ATTRIBUTE_REFERENCE:
		return read_bound_variable(attribute->unit->debug, attribute->number);
	default:
		return (struct bound){ .kind = BOUND_EXPRESSION, .location = attribute_location(attribute) };
	}
}

static struct dimension read_dimension(const struct die *subrange)
{
	struct dimension dimension = { .lower = { .kind = BOUND_CONSTANT },
		                       .inclusive = !subrange->count.kind };
	dimension.limit = read_bound(dimension.inclusive ? &subrange->upper_bound : &subrange->count);
	dimension.stride = read_bound(&subrange->stride);
	if (dimension.inclusive && subrange->lower_bound.kind)
		dimension.lower = read_bound(&subrange->lower_bound);
	else if (dimension.inclusive)
		dimension.lower.value = unit_is_fortran(subrange->unit);
	return dimension;
}

dimension_list array_dimensions(const struct die *array)
{
	dimension_list dimensions = { 0 };
	die_children children = die_list_children(array->unit->debug, array->offset);
	vec_each(child, &children) {
		struct die subrange;
		if (child->tag == DW_TAG_subrange_type && dimensions.count < MAX_TYPE_DEPTH &&
		    die_read(array->unit->debug, child->offset, &subrange))
			vec_insert(&dimensions, unit_is_fortran(array->unit) ? 0 : dimensions.count,
			           read_dimension(&subrange));
	}
	vec_free(&children);
	if (!dimensions.count)
		vec_push(&dimensions, (struct dimension){ .lower.kind = BOUND_CONSTANT });
	return dimensions;
}

bool dimension_is_variable(const struct dimension *dimension)
{
	return dimension->lower.kind > BOUND_CONSTANT || dimension->limit.kind > BOUND_CONSTANT;
}

static uint64_t length_between(const struct dimension *dimension, uint64_t lower, uint64_t limit)
{
	uint64_t length = limit - lower + dimension->inclusive;
	return length > INT64_MAX ? 0 : length;
}

uint64_t dimension_constant_length(const struct dimension *dimension)
{
	if (dimension_is_variable(dimension) || dimension->limit.kind == BOUND_MISSING)
		return 0;
	return length_between(dimension, dimension->lower.value, dimension->limit.value);
}

/** In an inlined function the type names the abstract variable, and each copy has its own location. */
static bool read_variable_bound(const struct bound *bound, const struct function_record *function,
                                const struct expression_context *context, uint64_t *ret)
{
	const struct location *location =
		function ? function_local_location(function, bound->value, context->frame->pc) : NULL;
	uint64_t value = 0;
	if (!location_read(location ? location : &bound->location, context, 0, &value, bound->size))
		return false;
	*ret = sign_extend(value, bound->size * 8);
	return true;
}

static bool evaluate_bound(struct module *module, const struct bound *bound, const struct frame_state *frame,
                           ph_addr object_address, uint64_t *ret)
{
	*ret = bound->value;
	if (bound->kind <= BOUND_CONSTANT)
		return bound->kind == BOUND_CONSTANT;
	if (!frame)
		return false;
	// The type need not lie inside its function, so the frame base is that of the frame's function.
	const struct function_record *function = function_record_of(module_function_at(module, frame->pc));
	struct expression_context context = { .frame = frame,
		                              .module = module,
		                              .frame_base = function ? &function->frame_base : NULL,
		                              .address_table = bound->location.address_table,
		                              .object_address = object_address };
	if (bound->kind == BOUND_VARIABLE)
		return read_variable_bound(bound, function, &context, ret);
	return bound->location.count && !bound->location.ranges &&
	       expression_evaluate(bound->location.descriptions[0], &context, ret);
}

bool type_length_in(const struct type *array, const struct frame_state *frame, uint64_t *ret)
{
	const struct type_record *record = type_record_of(array)->bare;
	const struct dimension *dimension = record->dimension;
	uint64_t lower;
	uint64_t limit;
	if (array->kind != TYPE_ARRAY ||
	    !evaluate_bound(record->debug->module, &dimension->lower, frame, 0, &lower) ||
	    !evaluate_bound(record->debug->module, &dimension->limit, frame, 0, &limit))
		return false;
	*ret = length_between(dimension, lower, limit);
	return true;
}

size_t type_dimensions(const struct type *type, const struct dimension **ret, const struct type **element_ret)
{
	size_t count = 0;
	if (type->is_descriptor) {
		const struct type_record *record = type_record_of(type)->bare;
		for (; count < record->rank; count++)
			ret[count] = &record->dimension[record->rank - 1 - count];
		*element_ret = type_target(type);
		return count;
	}
	for (*element_ret = type; count < MAX_TYPE_DEPTH && (*element_ret)->kind == TYPE_ARRAY; count++)
		*element_ret = type_target(*element_ret);
	for (size_t i = count; i-- > 0; type = type_target(type))
		ret[i] = type_record_of(type)->bare->dimension;
	return count;
}

unsigned type_rank(const struct type *type)
{
	const struct dimension *dimensions[MAX_TYPE_DEPTH];
	return type_dimensions(type, dimensions, &type);
}

bool value_place_read(const struct value_place *place, uint64_t offset, void *into, size_t size)
{
	const struct frame_state *frame = place->frame;
	return place->in_memory ? frame->read_memory(frame->context, place->at + offset, into, size)
	                        : variable_read(place->root, frame, place->at + offset, into, size);
}

/** A descriptor may have no address, so expressions are given one that no process has. */
static const uint64_t DESCRIPTOR_ADDRESS = UINT64_C(1) << 62;

static bool read_with_descriptor(void *context, ph_addr address, void *into, size_t size)
{
	const struct value_place *place = context;
	if (address >= DESCRIPTOR_ADDRESS)
		return value_place_read(place, address - DESCRIPTOR_ADDRESS, into, size);
	return place->frame->read_memory(place->frame->context, address, into, size);
}

bool type_bounds_at(const struct type *type, const struct value_place *place, struct array_bounds *ret)
{
	const struct dimension *dimensions[MAX_TYPE_DEPTH];
	const struct type *element;
	struct module *module = type_record_of(type)->debug->module;
	struct frame_state state = place ? *place->frame : (struct frame_state){ 0 };
	const struct frame_state *frame = place ? &state : NULL;
	state.read_memory = read_with_descriptor;
	state.context = (void *)place;
	size_t rank = type_dimensions(type, dimensions, &element);
	*ret = (struct array_bounds){ .rank = rank };
	uint64_t stride = element->size, lower, limit;
	for (size_t i = 0; i < rank; i++) {
		const struct dimension *dimension = dimensions[i];
		bool is_open = dimension->limit.kind == BOUND_MISSING && !type->is_descriptor;
		if (i == BOUNDS_MAX_RANK ||
		    !evaluate_bound(module, &dimension->lower, frame, DESCRIPTOR_ADDRESS, &lower) ||
		    !(is_open ||
		      evaluate_bound(module, &dimension->limit, frame, DESCRIPTOR_ADDRESS, &limit)) ||
		    (dimension->stride.kind &&
		     !evaluate_bound(module, &dimension->stride, frame, DESCRIPTOR_ADDRESS, &stride)))
			return false;
		ret->of[i].lower = (int64_t)lower;
		ret->of[i].length = is_open ? 0 : length_between(dimension, lower, limit);
		ret->of[i].stride = (int64_t)stride;
		stride *= ret->of[i].length;
	}
	return ret->rank;
}
