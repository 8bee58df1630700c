#include "tracer/loops/shadow.h"

enum {
	HALF_BITS = PACKED_CELL_BYTES * 8 / 2,
	INDEX_BITS = 8,
	TIME_BITS = HALF_BITS - INDEX_BITS,
	TABLE_SIZE = 1 << INDEX_BITS
};

static const uint64_t LOW_TIME = ((UINT64_C(1) << TIME_BITS) - 1) << TOUCH_TIME_SHIFT;

struct packed_cells *packed_cells_create(size_t count)
{
	struct packed_cells *packed = ph_calloc(1, sizeof(*packed) + count * PACKED_CELL_BYTES + 1);
	packed->count = count;
	vec_push(&packed->table, 0);
	return packed;
}

void packed_cells_destroy(struct packed_cells *packed)
{
	if (packed)
		vec_free(&packed->table);
	free(packed);
}

static uint64_t load(const struct packed_cells *packed, size_t index)
{
	uint64_t bits;
	memcpy(&bits, packed_cell_bytes(packed, index), sizeof(bits));
	return bits;
}

static void store(struct packed_cells *packed, size_t index, uint64_t bits)
{
	memcpy(packed->bytes + index * PACKED_CELL_BYTES, &bits, PACKED_CELL_BYTES);
}

static uint64_t word_of(const struct packed_cells *packed, uint64_t half)
{
	return packed->table.items[half % TABLE_SIZE] | (half >> INDEX_BITS << TOUCH_TIME_SHIFT & LOW_TIME);
}

struct cell packed_cell(const struct packed_cells *packed, size_t index)
{
	uint64_t bits = load(packed, index);
	return (struct cell){ word_of(packed, bits), word_of(packed, bits >> HALF_BITS) };
}

/** Drops the entries that no cell uses. */
static void collect(struct packed_cells *packed)
{
	bool is_used[TABLE_SIZE] = { true };
	uint64_t renumbered[TABLE_SIZE];
	for (size_t at = 0; at < packed->count; at++)
		is_used[load(packed, at) % TABLE_SIZE] =
			is_used[(load(packed, at) >> HALF_BITS) % TABLE_SIZE] = true;
	size_t count = 0;
	for (size_t at = 0; at < packed->table.count; at++) {
		renumbered[at] = at ^ count;
		packed->table.items[count] = packed->table.items[at];
		count += is_used[at];
	}
	packed->table.count = count;
	for (size_t at = 0; at < packed->count; at++) {
		uint64_t bits = load(packed, at);
		store(packed, at,
		      bits ^ renumbered[bits % TABLE_SIZE] ^
		              renumbered[(bits >> HALF_BITS) % TABLE_SIZE] << HALF_BITS);
	}
}

/** `likely` is an index to try first; after that the newest are. */
static uint64_t half_of(struct packed_cells *packed, uint64_t word, size_t likely)
{
	uint64_t rest = word & ~LOW_TIME;
	size_t at = !rest ? 0 : packed->table.items[likely] == rest ? likely : packed->table.count - 1;
	while (at && packed->table.items[at] != rest)
		at--;
	if (!at && rest)
		at = vec_push(&packed->table, rest) - packed->table.items;
	return (word & LOW_TIME) >> TOUCH_TIME_SHIFT << INDEX_BITS | at;
}

bool packed_cell_set(struct packed_cells *packed, size_t index, struct cell cell)
{
	if (packed->table.count + 2 > TABLE_SIZE) {
		collect(packed);
		if (packed->table.count > TABLE_SIZE * 3 / 4)
			return false;
	}
	uint64_t old = load(packed, index), write = half_of(packed, cell.write, old % TABLE_SIZE);
	store(packed, index,
	      write | half_of(packed, cell.read, (old >> HALF_BITS) % TABLE_SIZE) << HALF_BITS);
	return true;
}

size_t packed_cells_alike(const struct packed_cells *packed, size_t index, size_t most)
{
	size_t count = 1;
	while (count < most && !((load(packed, index + count) ^ load(packed, index)) << (64 - 2 * HALF_BITS)))
		count++;
	return count;
}

void packed_cell_spread(struct packed_cells *packed, size_t index, size_t count)
{
	uint64_t bits = count > 1 ? load(packed, index) : 0;
	for (size_t at = 1; at < count; at++)
		store(packed, index + at, bits);
}
