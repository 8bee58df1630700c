// tests/unit/events/stream.h: builds event streams, by hand or from a seed.
// A header alone, because the tests of core/, analysis/ and report/ all use it.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/memory.h"
#include "events/event.h"

struct stream {
	struct event_sink *sink;
	uint32_t sites, objects;
};

static inline void emit(struct stream *stream, struct event event)
{
	assert_null(stream->sink->accept(stream->sink, &event));
}

static inline struct stream stream_start(struct event_sink *sink)
{
	struct stream stream = { .sink = sink };
	emit(&stream, (struct event){ EVENT_START, .start = { "translate", "./prog 7", 42, false, false } });
	return stream;
}

static inline void emit_end(struct stream *stream)
{
	emit(stream, (struct event){ EVENT_END, .end = { ENDING_EXITED, 0, 1500000000 } });
}

static inline uint32_t emit_site_in(struct stream *stream, enum operation operation, enum direction direction,
                                    uint32_t size, uint32_t line)
{
	struct event_site site = { stream->sites++,         size, direction,
		                   { "main", "a.c", line }, NULL, .operation = operation };
	emit(stream, (struct event){ EVENT_SITE, .site = site });
	return site.id;
}

static inline uint32_t emit_site(struct stream *stream, enum direction direction, uint32_t size,
                                 uint32_t line)
{
	return emit_site_in(stream, OPERATION_NONE, direction, size, line);
}

static inline void emit_birth(struct stream *stream, uint32_t instance, uint32_t object, uint64_t size)
{
	emit(stream, (struct event){ EVENT_BIRTH, .birth = { instance, object, size } });
}

/** An object with one instance of the same id. */
static inline uint32_t emit_array(struct stream *stream, const char *name, uint64_t element_size,
                                  uint64_t length)
{
	struct event_object object = { .id = stream->objects++,
		                       .name = name,
		                       .type = "int[]",
		                       .place = { NULL, "a.c", 4 },
		                       .element_size = element_size };
	emit(stream, (struct event){ EVENT_OBJECT, .object = object });
	emit_birth(stream, object.id, object.id, element_size * length);
	return object.id;
}

static inline void emit_access(struct stream *stream, uint32_t instance, uint32_t site, uint64_t offset)
{
	emit(stream,
	     (struct event){ EVENT_ACCESSES, .accesses = { 1, &(struct access){ instance, site, offset } } });
}

static inline void emit_run(struct stream *stream, uint64_t iterations, uint32_t count,
                            const struct run_column *columns)
{
	emit(stream, (struct event){ EVENT_RUN, .run = { iterations, count, columns } });
}

static inline void emit_sweep(struct stream *stream, uint32_t instance, uint32_t site, uint64_t offset,
                              int64_t stride, uint64_t iterations)
{
	emit_run(stream, iterations, 1, &(struct run_column){ instance, site, offset, stride, NULL });
}

/** SplitMix64. */
static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	uint64_t bits = *seed += 0x9e3779b97f4a7c15U;
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
	return (bits ^ bits >> 31) % limit;
}

enum {
	RANDOM_OBJECTS = 2,
	RANDOM_SITES = 12,
	RANDOM_BYTES = 1 << 16,
	RANDOM_ITERATIONS = 150,
	RANDOM_COLUMNS = 6
};

struct random_program {
	struct stream stream;
	uint64_t seed;
	uint64_t element_size;
	uint32_t site_sizes[RANDOM_SITES];
	bool of_lists; // it has operations and edits
};

static inline uint64_t pick(struct random_program *program, uint64_t limit)
{
	return random_below(&program->seed, limit);
}

static inline void emit_random_sites(struct random_program *program, bool simple)
{
	uint64_t lines = simple ? 1 : 1 + pick(program, 4), wide_in_four = simple ? 0 : pick(program, 5);
	enum operation usual = pick(program, 2) ? OPERATION_SEARCH : pick(program, OPERATION_COUNT);
	for (uint32_t site = 0; site < RANDOM_SITES; site++) {
		program->site_sizes[site] = pick(program, 4) < wide_in_four ? 16 : simple ? 1 : 4;
		enum direction direction = pick(program, 2) ? DIRECTION_READ : 1 + pick(program, 3);
		enum operation operation = pick(program, 4) ? usual : pick(program, OPERATION_COUNT);
		emit_site_in(&program->stream,
		             program->of_lists && pick(program, 3) ? operation : OPERATION_NONE, direction,
		             program->site_sizes[site], 10 + pick(program, lines));
	}
}

static inline int64_t random_stride(struct random_program *program, uint32_t columns)
{
	int64_t units[] = { (int64_t)program->element_size, 4, 16, 8 * columns };
	int64_t unit = units[pick(program, ARRAY_LENGTH(units))];
	return unit * ((int64_t)pick(program, 5) - 2);
}

/** Columns lie close together and mostly move alike, so that they make phases, fill windows and cross. */
static inline void emit_random_run(struct random_program *program)
{
	uint32_t count = 1 + pick(program, 1 + pick(program, RANDOM_COLUMNS));
	uint64_t iterations = 1 + pick(program, pick(program, 4) ? RANDOM_ITERATIONS : 6);
	uint64_t spacings[] = { 4, 16, program->element_size, 100 }, spacing = spacings[pick(program, 4)];
	uint64_t base = RANDOM_BYTES / 2 + pick(program, 3) * 96, listed[2 * RANDOM_ITERATIONS + 9];
	for (size_t at = 0, spread = 2 + pick(program, 40), drift = pick(program, 2);
	     at < ARRAY_LENGTH(listed); at++)
		listed[at] = (pick(program, spread) + drift * at) * program->element_size;
	int64_t stride = random_stride(program, count);
	bool in_step = pick(program, 2);
	struct run_column columns[RANDOM_COLUMNS];
	for (struct run_column *column = columns; column < columns + count; column++) {
		column->instance = pick(program, 8) == 0;
		column->site = pick(program, RANDOM_SITES);
		column->offset = base + pick(program, count + 1) * spacing;
		column->listed = pick(program, 12) ? NULL : listed + pick(program, 9);
		column->stride = in_step ? stride : random_stride(program, count);
		if (column->listed)
			column->stride = 1 + (int64_t)pick(program, 2);
	}
	emit_run(&program->stream, iterations, count, columns);
}

/** Where the accesses are, at an end or not. */
static inline void emit_random_edit(struct random_program *program, struct access access)
{
	struct event_edit edit = { access.instance, access.site,
		                   pick(program, pick(program, 2) ? 2 : EDIT_KINDS),
		                   .index = access.offset / program->element_size };
	edit.count = 1 + pick(program, 9);
	edit.length = edit.index + edit.count * (1 + pick(program, 2));
	emit(&program->stream, (struct event){ EVENT_EDIT, .edit = edit });
}

static inline void emit_random_event(struct random_program *program, bool simple)
{
	uint64_t choice = pick(program, 20);
	uint32_t instance = pick(program, RANDOM_OBJECTS), site = pick(program, RANDOM_SITES);
	struct access access = { instance, site, RANDOM_BYTES / 2 + pick(program, 100) };
	if (program->of_lists && pick(program, 3) == 0)
		emit_random_edit(program, access);
	if (choice == 0) {
		emit(&program->stream, (struct event){ EVENT_DEATH, .dead_instance = instance });
		emit_birth(&program->stream, instance, instance, RANDOM_BYTES);
	} else if (choice == 1) {
		emit(&program->stream, (struct event){ EVENT_THREAD, .thread = pick(program, 3) });
	} else if (choice == 2) {
		emit(&program->stream,
		     (struct event){ EVENT_RANGE, .range = { access, simple ? 1 : 1 + pick(program, 99) } });
	} else if (choice == 3 && !simple) {
		emit(&program->stream,
		     (struct event){ EVENT_COUNT, .count = { instance, site, 1 + pick(program, 99) } });
	} else if (choice < 6) {
		emit_access(&program->stream, instance, site, access.offset);
	} else {
		emit_random_run(program);
	}
}

/** A whole stream on objects "a" and "b". If `simple`, it has one line, and each access is of one element. */
static inline void emit_random_program(struct event_sink *sink, uint64_t seed, bool simple)
{
	static const uint64_t element_sizes[] = { 4, 4, 4, 8, 1, 12, 40 };
	struct random_program program = { .stream = stream_start(sink),
		                          .seed = seed,
		                          .of_lists = !simple && seed % 2 };
	program.element_size = element_sizes[pick(&program, ARRAY_LENGTH(element_sizes))];
	emit_random_sites(&program, simple);
	emit_array(&program.stream, "a", program.element_size, RANDOM_BYTES / program.element_size);
	emit_array(&program.stream, "b", program.element_size, RANDOM_BYTES / program.element_size);
	for (uint64_t left = 1 + pick(&program, 12); left; left--)
		emit_random_event(&program, simple);
	emit_end(&program.stream);
}
