// A changed byte would only fail a chunk's checksum. So this changes a record or the summary, and makes the
// file whole again.
#include <zstd.h>

#include "events/file/trace_format.h"
#include "events/file/trace_summary.h"
#include "events/launch_log.h"
#include "tests/fuzz/target.h"

enum { MOST_CHUNK_BYTES = 1 << 20, GROWTH_BYTES = 64 };

struct record {
	size_t chunk;
	uint64_t kind;
	byte_buffer fields;
};

typedef VEC(struct record) record_list;

static bool unpack(const uint8_t *at, const uint8_t *end, record_list *records)
{
	static uint8_t plain[MOST_CHUNK_BYTES];
	for (size_t chunk = 0, frame; end - at > (ptrdiff_t)sizeof(uint32_t); chunk++, at += frame) {
		frame = load_u32(at);
		at += sizeof(uint32_t);
		size_t size =
			frame <= (size_t)(end - at) ? ZSTD_decompress(plain, sizeof(plain), at, frame) : 0;
		if (!size || ZSTD_isError(size))
			return false;
		struct byte_reader in = { .at = plain, .end = plain + size };
		for (get_number(&in); in.at < in.end;) {
			struct record *record =
				vec_push(records, (struct record){ chunk, .kind = get_number(&in) });
			size_t length = get_number(&in);
			length = ph_min(length, (size_t)(in.end - in.at));
			append_bytes(&record->fields, in.at, length);
			in.at += length;
		}
	}
	return records->count;
}

/** Takes it off the end of the file, if there is one. */
static byte_buffer take_summary(const uint8_t *bytes, size_t *size)
{
	char *path = scratch_file("mutated.pht", bytes, *size);
	byte_buffer summary = trace_summary_read(path);
	if (summary.count)
		*size -= TRACE_SUMMARY_FOOTER_BYTES + load_u32(bytes + *size - TRACE_SUMMARY_FOOTER_BYTES);
	free(path);
	return summary;
}

static void append_chunk(const byte_buffer *plain, byte_buffer *out)
{
	static ZSTD_CCtx *compressor;
	compressor = compressor ?: ZSTD_createCCtx();
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
	size_t room = ZSTD_compressBound(plain->count);
	vec_reserve(out, out->count + sizeof(uint32_t) + room);
	uint8_t *at = out->items + out->count;
	size_t size = ZSTD_compress2(compressor, at + sizeof(uint32_t), room, plain->items, plain->count);
	store_u32(at, size);
	out->count += sizeof(uint32_t) + size;
}

static void pack(const record_list *records, byte_buffer *out)
{
	byte_buffer plain = { 0 };
	size_t chunks = 0;
	vec_each(record, records) {
		if (!plain.count)
			append_number(&plain, chunks++);
		append_number(&plain, record->kind);
		append_number(&plain, record->fields.count);
		append_bytes(&plain, record->fields.items, record->fields.count);
		if (record == &vec_last(records) || record[1].chunk != record->chunk) {
			append_chunk(&plain, out);
			plain.count = 0;
		}
	}
	vec_free(&plain);
}

/** Puts a number at or beside a power of two, or beside the old one, in the place of one. */
static void replace_number(byte_buffer *fields, unsigned *seed)
{
	size_t begin = rand_r(seed) % fields->count;
	while (begin && fields->items[begin - 1] & 0x80)
		begin--;
	struct byte_reader in = { .at = fields->items + begin, .end = fields->items + fields->count };
	uint64_t old = get_number(&in), power = UINT64_C(2) << rand_r(seed) % 64;
	uint64_t choices[] = { 0, 1, old - 1, old + 1, power, power - 1, UINT32_MAX, UINT64_MAX };
	byte_buffer changed = { 0 };
	append_bytes(&changed, fields->items, begin);
	append_number(&changed, choices[rand_r(seed) % ARRAY_LENGTH(choices)]);
	append_bytes(&changed, in.at, in.end - in.at);
	vec_free(fields);
	*fields = changed;
}

/** Packets have most of the fields, so they are chosen more often. */
static struct record *choose(const record_list *records, unsigned *seed)
{
	struct record *record = &records->items[rand_r(seed) % records->count];
	for (int tries = rand_r(seed) % 2 * 64; tries && record->kind != RECORD_PACKET; tries--)
		record = &records->items[rand_r(seed) % records->count];
	return record;
}

static void mutate(record_list *records, unsigned *seed)
{
	struct record *record = choose(records, seed), *other = choose(records, seed);
	byte_buffer *fields = &record->fields;
	unsigned choice = rand_r(seed) % 8;
	if (choice == 0 && record != other) {
		record->kind = other->kind;
		fields->count = 0;
		append_bytes(fields, other->fields.items, other->fields.count);
	} else if (choice == 1) {
		record->kind = rand_r(seed) % (2 * RECORD_PACKET); // an unknown kind is passed over
	} else if (choice < 4 || !fields->count) {
		vec_reserve(fields, fields->count + GROWTH_BYTES);
		fields->count = LLVMFuzzerMutate(fields->items, fields->count, fields->count + GROWTH_BYTES);
	} else {
		replace_number(fields, seed);
	}
}

size_t mutate_trace(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
	record_list records = { 0 };
	byte_buffer out = { 0 }, summary = take_summary(bytes, &size);
	if (size > TRACE_HEADER_BYTES && unpack(bytes + TRACE_HEADER_BYTES, bytes + size, &records)) {
		if (summary.count && rand_r(&seed) % 2)
			replace_number(&summary, &seed);
		else
			mutate(&records, &seed);
		append_bytes(&out, bytes, TRACE_HEADER_BYTES);
		pack(&records, &out);
		if (summary.count)
			trace_summary_pack(&out, &summary);
	}
	size = out.count <= room ? out.count : 0;
	if (size)
		memcpy(bytes, out.items, size);
	vec_each(record, &records)
		vec_free(&record->fields);
	vec_free(&records);
	vec_free(&summary);
	vec_free(&out);
	return size;
}
