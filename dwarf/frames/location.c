#include "dwarf/frames/location.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/elf/range_index.h"
#include "dwarf/frames/operation.h"
#include "dwarf/frames/registers.h"

enum piece_kind { PIECE_MISSING, PIECE_MEMORY, PIECE_REGISTER, PIECE_COMPUTED, PIECE_LITERAL };

/** A description with no DW_OP_piece is one piece of unlimited size. */
struct piece {
	enum piece_kind kind;
	uint64_t begin, end; // in bits of the value
	struct bytes bytes;  // the expression, or the literal
	uint64_t register_number;
};

struct piece_reader {
	struct cursor cursor;
	struct piece piece;
};

static void note_operation(struct piece *piece, const struct dwarf_op *operation)
{
	if (operation->code == DW_OP_regx) {
		piece->kind = PIECE_REGISTER;
		piece->register_number = operation->first;
	} else if (operation->code == DW_OP_implicit_value) {
		piece->kind = PIECE_LITERAL;
		piece->bytes = operation->block;
	} else if (operation->code != DW_OP_nop) {
		piece->kind = operation->code == DW_OP_stack_value ? PIECE_COMPUTED : PIECE_MEMORY;
		piece->bytes = (struct bytes){ 0 };
	}
}

static void close_piece(struct piece *piece, const struct dwarf_op *operation)
{
	uint64_t bits = operation->code == DW_OP_piece ? operation->first * 8 : operation->first;
	piece->end = piece->begin + bits;
	if (piece->begin % 8 || bits % 8 || operation->second) // bit-fields and upper parts of registers
		piece->kind = PIECE_MISSING;
}

static bool next_piece(struct piece_reader *reader)
{
	struct cursor *cursor = &reader->cursor;
	struct piece *piece = &reader->piece;
	if (!cursor_left(cursor))
		return false;
	*piece = (struct piece){ .begin = piece->end, .end = UINT64_MAX };
	uint64_t start = cursor->at;
	uint64_t stop = start;
	for (struct dwarf_op operation; operation_next(cursor, &operation); stop = cursor->at) {
		if (operation.code == DW_OP_piece || operation.code == DW_OP_bit_piece) {
			close_piece(piece, &operation);
			break;
		}
		note_operation(piece, &operation);
	}
	if (piece->kind != PIECE_LITERAL)
		piece->bytes = (struct bytes){ cursor->bytes.data + start, stop - start };
	return !cursor->failed && piece->end >= piece->begin;
}

static struct piece_reader pieces_of(struct bytes description)
{
	return (struct piece_reader){ .cursor = cursor_at(description, 0) };
}

static struct bytes description_at(const struct location *location, ph_addr pc)
{
	for (size_t i = 0; i < location->count; i++)
		if (!location->ranges || range_holds(location->ranges[i], pc))
			return location->descriptions[i];
	return (struct bytes){ 0 };
}

static bool evaluate(const struct location *location, const struct piece *piece,
                     const struct expression_context *context, uint64_t *ret)
{
	if (piece->kind == PIECE_REGISTER)
		return frame_register(context->frame, piece->register_number, ret);
	struct expression_context in_unit = *context;
	in_unit.address_table = location->address_table;
	return expression_evaluate(piece->bytes, &in_unit, ret);
}

static bool is_all_in_memory(struct bytes description, uint64_t size)
{
	struct piece_reader reader = pieces_of(description);
	while (next_piece(&reader))
		if (reader.piece.kind != PIECE_MEMORY)
			return false;
	return !reader.cursor.failed && reader.piece.end && reader.piece.end / 8 >= size;
}

bool location_address(const struct location *location, const struct expression_context *context,
                      uint64_t size, uint64_t *ret)
{
	struct bytes description = description_at(location, context->frame->pc);
	if (location->is_constant || !is_all_in_memory(description, size))
		return false;
	uint64_t start = 0;
	for (struct piece_reader reader = pieces_of(description); next_piece(&reader);) {
		ph_addr address;
		if (!evaluate(location, &reader.piece, context, &address))
			return false;
		if (!reader.piece.begin)
			start = address;
		else if (address != start + reader.piece.begin / 8)
			return false;
	}
	*ret = start;
	return true;
}

static bool copy_from(struct bytes from, uint64_t offset, void *into, size_t size)
{
	struct cursor cursor = cursor_at(from, offset);
	struct bytes part = cursor_take(&cursor, size);
	if (part.data)
		memcpy(into, part.data, size);
	return !cursor.failed;
}

static bool read_piece(const struct location *location, const struct piece *piece,
                       const struct expression_context *context, uint64_t offset, void *into, size_t size)
{
	uint64_t value;
	if (piece->kind == PIECE_LITERAL)
		return copy_from(piece->bytes, offset, into, size);
	if (piece->kind == PIECE_MISSING || !evaluate(location, piece, context, &value))
		return false;
	if (piece->kind == PIECE_MEMORY)
		return frame_memory(context->frame, value + offset, into, size);
	return copy_from((struct bytes){ (const uint8_t *)&value, sizeof(value) }, offset, into, size);
}

bool location_read(const struct location *location, const struct expression_context *context, uint64_t offset,
                   void *into, size_t size)
{
	struct bytes description = description_at(location, context->frame->pc);
	if (location->is_constant)
		return copy_from(description, offset, into, size);
	for (struct piece_reader reader = pieces_of(description); size && next_piece(&reader);) {
		const struct piece *piece = &reader.piece;
		if (piece->end / 8 <= offset)
			continue;
		size_t part = ph_min(size, piece->end / 8 - offset);
		if (!read_piece(location, piece, context, offset - piece->begin / 8, into, part))
			return false;
		into = (char *)into + part;
		offset += part;
		size -= part;
	}
	return size == 0;
}

bool location_in_register(const struct location *location, ph_addr pc, int number)
{
	for (struct piece_reader reader = pieces_of(description_at(location, pc));
	     !location->is_constant && next_piece(&reader);)
		if (reader.piece.kind == PIECE_REGISTER &&
		    register_from_dwarf(reader.piece.register_number) == number)
			return true;
	return false;
}

bool location_frame_base(const struct expression_context *context, uint64_t *ret)
{
	if (!context->frame_base)
		return false;
	struct piece_reader reader = pieces_of(description_at(context->frame_base, context->frame->pc));
	struct expression_context without_base = { .frame = context->frame, .module = context->module };
	return next_piece(&reader) && reader.piece.kind != PIECE_LITERAL &&
	       evaluate(context->frame_base, &reader.piece, &without_base, ret);
}

bool description_is_usable(struct bytes description)
{
	for (struct piece_reader reader = pieces_of(description); next_piece(&reader);)
		if (reader.piece.kind == PIECE_LITERAL ||
		    (reader.piece.kind != PIECE_MISSING && expression_is_supported(reader.piece.bytes)))
			return true;
	return false;
}

enum fixed_kind description_fixed_address(struct bytes description, struct bytes address_table, uint64_t *ret)
{
	struct cursor cursor = cursor_at(description, 0);
	struct dwarf_op first;
	struct dwarf_op second;
	if (!operation_next(&cursor, &first))
		return FIXED_NOT;
	bool is_address = first.code == DW_OP_addr || first.code == DW_OP_addrx;
	*ret = first.first;
	if (!is_address && first.code != DW_OP_constu && first.code != DW_OP_constx)
		return FIXED_NOT;
	if ((first.code == DW_OP_addrx || first.code == DW_OP_constx) &&
	    !address_table_entry(address_table, first.first, ret))
		return FIXED_NOT;
	if (!cursor_left(&cursor))
		return is_address ? FIXED_STATIC : FIXED_NOT;
	if (!operation_next(&cursor, &second) || cursor_left(&cursor))
		return FIXED_NOT;
	if (is_address && second.code == DW_OP_plus_uconst) { // one of several variables merged into a block
		*ret += second.first;
		return FIXED_STATIC;
	}
	return second.code == DW_OP_form_tls_address ? FIXED_THREAD : FIXED_NOT;
}
