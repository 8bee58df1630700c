#include "tests/unit/dwarf/select_fixture.h"

static const struct type *type_of(struct module *module, const char *name)
{
	selectors found = must_resolve(module, name);
	const struct type *type = found.items->root->type;
	selectors_free(&found);
	return type;
}

static void expect_shape(struct array_shape shape, uint64_t element_size, uint64_t row_length)
{
	assert_int_equal(shape.element_size, element_size);
	assert_int_equal(shape.row_length, row_length);
}

static void shapes_reach_the_innermost_element(void **state)
{
	(void)state;
	expect_shape(shape_of_array(type_of(c_fixture, "arr")), 4, 0);
	expect_shape(shape_of_array(type_of(c_fixture, "m")), 8, 5);
	expect_shape(shape_of_array(type_of(c_fixture, "origin")), 8, 0);
	expect_shape(shape_of_array(type_of(cpp_fixture, "square")), 4, 4);
	expect_shape(shape_of_block(type_target(type_of(c_fixture, "p"))), 4, 0);
	expect_shape(shape_of_block(type_target(type_of(c_fixture, "rows"))), 4, 5);
	expect_shape(shape_of_block(type_target(type_of(c_fixture, "raw"))), 1, 0);
}

static bool read_nothing(void *context, uint64_t address, void *into, size_t size)
{
	(void)context, (void)address, (void)into, (void)size;
	return false;
}

static void only_variable_sizes_need_a_frame(void **state)
{
	(void)state;
	struct frame_state frame = { .read_memory = read_nothing };
	uint64_t size, row_length;
	assert_true(array_size_in(type_of(cpp_fixture, "square"), &frame, &size, &row_length));
	assert_int_equal(size, 32);
	assert_int_equal(row_length, 4);
	assert_false(array_size_in(type_of(c_fixture, "grid"), &frame, &size, &row_length));
}

/** `expected` has "path+offset:size " for each part. */
static void expect_parts(const struct type *type, const char *expected)
{
	char text[256] = "";
	array_parts parts = { 0 };
	layout_array_parts(type, &parts);
	vec_each(part, &parts)
		snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s+%zu:%zu ", part->path,
		         part->offset, part->size);
	array_parts_free(&parts);
	assert_string_equal(text, expected);
}

static void parts_are_the_outermost_arrays(void **state)
{
	(void)state;
	expect_parts(type_of(c_fixture, "points"), "+0:48 ");
	expect_parts(type_of(c_fixture, "grid"), "+0:0 ");
	expect_parts(type_of(c_fixture, "origin"), "");
	expect_parts(type_of(c_fixture, "s"), ".items+8:16 .inner.cells+26:12 ");
	expect_parts(type_target(type_of(c_fixture, "packet")), ".large+16:32 .rest+48:0 ");
	expect_parts(type_of(cpp_fixture, "grid"), ".inherited+8:8 .extent+40:12 ");
}

static struct block_owner expect_owner(const char *name, enum object_kind kind, const char *element)
{
	struct block_owner owner;
	assert_true(layout_block_owner(type_of(cpp_fixture, name), &owner));
	assert_int_equal(owner.kind, kind);
	assert_int_equal(owner.has_ends, kind == OBJECT_VECTOR);
	assert_non_null(strstr(type_name(owner.element), element));
	return owner;
}

static void containers_own_blocks(void **state)
{
	(void)state;
	struct block_owner vector = expect_owner("v", OBJECT_VECTOR, "int");
	assert_int_equal(vector.begin_at, 0);
	assert_int_equal(vector.end_at, 8);
	assert_int_equal(vector.capacity_at, 16);
	assert_int_equal(expect_owner("unique", OBJECT_ARRAY, "long").begin_at, 0);
	assert_int_equal(expect_owner("tagged", OBJECT_ARRAY, "int").begin_at, 8);
	assert_int_equal(expect_owner("shared", OBJECT_ARRAY, "Grid").begin_at, 0);
	assert_int_equal(expect_owner("values", OBJECT_ARRAY, "double").begin_at, 8);
}

static void other_types_own_nothing(void **state)
{
	(void)state;
	struct block_owner owner;
	assert_false(layout_block_owner(type_of(cpp_fixture, "square"), &owner));
	assert_false(layout_block_owner(type_of(cpp_fixture, "grid"), &owner));
	assert_false(layout_block_owner(type_of(c_fixture, "callback"), &owner));
	assert_true(type_is_library_class(type_of(cpp_fixture, "bits")));
	assert_false(type_is_library_class(type_of(cpp_fixture, "grid")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shapes_reach_the_innermost_element),
		cmocka_unit_test(only_variable_sizes_need_a_frame),
		cmocka_unit_test(parts_are_the_outermost_arrays),
		cmocka_unit_test(containers_own_blocks),
		cmocka_unit_test(other_types_own_nothing),
	};
	return run_on_each_build(tests, ARRAY_LENGTH(tests));
}
