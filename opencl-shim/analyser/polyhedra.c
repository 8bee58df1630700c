#include "opencl-shim/analyser/polyhedra.h"

#include <isl/mat.h>
#include <isl/options.h>
#include <isl/space.h>

enum { SIMPLIFYING_OPERATIONS = 20000 };

static isl_ctx *context;

void polyhedra_allow(unsigned long operations)
{
	if (!(context = context ?: isl_ctx_alloc()))
		ph_out_of_memory();
	isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
	isl_ctx_reset_error(context);
	isl_ctx_reset_operations(context);
	isl_ctx_set_max_operations(context, operations);
}

bool polyhedra_gave_up(void)
{
	return isl_ctx_last_error(context) != isl_error_none;
}

isl_val *polyhedra_number(wide value)
{
	unsigned __int128 magnitude = wide_abs(value);
	isl_val *result =
		isl_val_int_from_chunks(context, 2, sizeof(uint64_t),
	                                (uint64_t[]){ (uint64_t)magnitude, (uint64_t)(magnitude >> 64) });
	return value < 0 ? isl_val_neg(result) : result;
}

static isl_mat *set_row(isl_mat *matrix, unsigned place, const struct linear_row *row, unsigned variables)
{
	for (unsigned at = 0; at <= variables; at++) {
		int64_t value = at ? row->factors[at - 1] : row->constant;
		matrix = value == (int)value ? isl_mat_set_element_si(matrix, (int)place, (int)at, (int)value)
		                             : isl_mat_set_element_val(matrix, (int)place, (int)at,
		                                                       polyhedra_number(value));
	}
	return matrix;
}

/** The bounds, and the first rows. */
static isl_basic_set *set_of(const struct linear_system *system, unsigned row_count)
{
	unsigned count = system->variables;
	isl_mat *rows = isl_mat_alloc(context, 2 * count + row_count, 1 + count);
	for (unsigned at = 0; at < 2 * count; at++) {
		struct linear_row bound = { .constant =
			                            at % 2 ? system->high[at / 2] : -system->low[at / 2] };
		bound.factors[at / 2] = at % 2 ? -1 : 1;
		rows = set_row(rows, at, &bound, count);
	}
	for (unsigned at = 0; at < row_count; at++)
		rows = set_row(rows, 2 * count + at, &system->rows[at], count);
	return isl_basic_set_from_constraint_matrices(isl_space_set_alloc(context, 0, count),
	                                              isl_mat_alloc(context, 0, 1 + count), rows, isl_dim_cst,
	                                              isl_dim_set, isl_dim_param, isl_dim_div);
}

isl_basic_set *polyhedron_of(const struct linear_system *system)
{
	return set_of(system, system->row_count);
}

bool polyhedron_is_empty(const struct linear_system *system)
{
	polyhedra_allow(SIMPLIFYING_OPERATIONS);
	isl_basic_set *set = polyhedron_of(system);
	bool is_empty = isl_basic_set_is_empty(set) == isl_bool_true && !polyhedra_gave_up();
	isl_basic_set_free(set);
	return is_empty;
}

static bool is_in_a_row(const struct linear_system *system, unsigned variable)
{
	for (unsigned at = 0; at < system->row_count; at++)
		if (system->rows[at].factors[variable])
			return true;
	return false;
}

/** Leaves the dimension free, unless isl would need a hidden variable in its place. */
static isl_basic_set *eliminate(isl_basic_set *set, unsigned variable)
{
	isl_basic_set *without = isl_basic_set_project_out(isl_basic_set_copy(set), isl_dim_set, variable, 1);
	bool is_exact = isl_basic_set_dim(without, isl_dim_div) == 0;
	isl_basic_set_free(is_exact ? set : without);
	return is_exact ? isl_basic_set_insert_dims(without, isl_dim_set, variable, 1) : set;
}

/** Appends each row of the matrix times `sign`. False if they do not fit. */
static bool read_rows(isl_mat *matrix, int sign, struct linear_system *system)
{
	int count = isl_mat_rows(matrix);
	bool fits = count >= 0 && system->row_count + count <= SYSTEM_ROWS &&
	            isl_mat_cols(matrix) == 1 + (int)system->variables;
	for (int place = 0; fits && place < count; place++) {
		struct linear_row *row = memset(&system->rows[system->row_count++], 0, sizeof(*row));
		for (int at = 0; fits && at <= (int)system->variables; at++) {
			isl_val *value = isl_mat_get_element_val(matrix, place, at);
			if ((fits = value && isl_val_cmp_si(value, LAUNCH_MOST) < 0 &&
			            isl_val_cmp_si(value, -LAUNCH_MOST) > 0))
				*(at ? &row->factors[at - 1] : &row->constant) =
					sign * isl_val_get_num_si(value);
			isl_val_free(value);
		}
	}
	return fits;
}

static bool read_set(isl_basic_set *set, struct linear_system *system)
{
	isl_mat *equations = isl_basic_set_equalities_matrix(set, isl_dim_cst, isl_dim_set, isl_dim_param,
	                                                     isl_dim_div),
		*others = isl_basic_set_inequalities_matrix(set, isl_dim_cst, isl_dim_set, isl_dim_param,
	                                                    isl_dim_div);
	system->row_count = 0;
	bool fits = read_rows(equations, 1, system) && read_rows(equations, -1, system) &&
	            read_rows(others, 1, system);
	isl_mat_free(equations);
	isl_mat_free(others);
	return fits;
}

bool polyhedron_simplify(struct linear_system *system, unsigned kept)
{
	polyhedra_allow(SIMPLIFYING_OPERATIONS);
	isl_basic_set *set = polyhedron_of(system);
	for (unsigned at = system->variables; at-- > kept;)
		if (!system->address.factors[at] && is_in_a_row(system, at))
			set = eliminate(set, at);
	set = isl_basic_set_remove_redundancies(set);
	struct linear_system simpler;
	system_copy(&simpler, system);
	if (read_set(set, &simpler) && !polyhedra_gave_up())
		system_copy(system, &simpler);
	isl_basic_set_free(set);
	return system_narrow(system);
}
