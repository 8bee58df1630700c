#include "analysis/phases/picture.h"

#include "core/memory.h"

enum { LOG_SAMPLES_PER_COLUMN = 5 };

static void merge_column_pairs(struct picture *picture)
{
	for (int write = 0; write < 2; write++) {
		uint64_t *cells = picture->cells[write];
		for (unsigned column = 0; column < PICTURE_COLUMNS; column++)
			cells[column] =
				column < PICTURE_COLUMNS / 2 ? cells[2 * column] | cells[2 * column + 1] : 0;
	}
	picture->shift++;
}

static uint64_t rows_of(struct picture_mark mark)
{
	uint64_t low = mark.first * PICTURE_ROWS / mark.length;
	uint64_t end = ph_max((mark.last + 1) * PICTURE_ROWS / mark.length, low + 1);
	return (UINT64_C(1) << end) - (UINT64_C(1) << low);
}

// Irregular, since a fixed gap would fall in step with a loop and see only one of its accesses.
static uint64_t gap_to_next_sample(const struct picture *picture)
{
	if (picture->shift <= LOG_SAMPLES_PER_COLUMN)
		return 1;
	uint64_t noise = picture->next_sample * 0x9e3779b97f4a7c15U;
	noise = (noise ^ noise >> 32) * 0x9e3779b97f4a7c15U;
	return 1 + (noise >> (63 - (picture->shift - LOG_SAMPLES_PER_COLUMN)));
}

void picture_sample(struct picture *picture, struct picture_mark mark)
{
	while (picture->next_sample >> picture->shift >= PICTURE_COLUMNS)
		merge_column_pairs(picture);
	picture->cells[mark.write][picture->next_sample >> picture->shift] |= rows_of(mark);
	picture->next_sample += gap_to_next_sample(picture);
}

uint64_t picture_slice(const struct picture *picture, bool write, unsigned slice, unsigned slices)
{
	if (!picture->clock)
		return 0;
	uint64_t used = ph_min(((picture->clock - 1) >> picture->shift) + 1, PICTURE_COLUMNS);
	uint64_t first = used * slice / slices, end = ph_max(used * (slice + 1) / slices, first + 1);
	uint64_t rows = 0;
	for (uint64_t column = first; column < end; column++)
		rows |= picture->cells[write][column];
	return rows;
}
