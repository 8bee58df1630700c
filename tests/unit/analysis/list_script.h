// tests/unit/analysis/list_script.h: plays a list's history, as the tracer would tell it.
// A header alone, because the tests of report/ use it too.
#pragma once

#include "analysis/analysis.h"
#include "tests/unit/events/stream.h"

enum { ELEMENT = 4, LIST_CAPACITY = 1 << 24, PLAIN_LINE = 10 };

/** One instance of an object named "list". A site's line is PLAIN_LINE plus its operation. */
struct script {
	struct analysis *analysis;
	struct stream stream;
	struct event_object object;
	uint32_t reads[OPERATION_COUNT], writes[OPERATION_COUNT]; // sites
	uint64_t length, seed;
};

static inline uint32_t script_site(struct script *script, enum direction direction, uint32_t size,
                                   enum operation operation, uint32_t line)
{
	struct event_site site = { script->stream.sites++,
		                   size,
		                   direction,
		                   { "shop::Stock<a::b>::add", script->object.place.file, line },
		                   NULL,
		                   .operation = operation };
	emit(&script->stream, (struct event){ EVENT_SITE, .site = site });
	return site.id;
}

static inline void script_begin(struct script *script, enum object_kind kind, const char *file,
                                uint64_t capacity)
{
	*script = (struct script){
		.analysis = analysis_create(),
		.object = { .kind = kind,
		            .name = "list",
		            .place = { "main", file, 4 },
		            .element_size = ELEMENT },
		.seed = 1,
	};
	script->stream = stream_start(analysis_sink(script->analysis));
	for (enum operation operation = 0; operation < OPERATION_COUNT; operation++) {
		uint32_t line = PLAIN_LINE + operation;
		script->reads[operation] = script_site(script, DIRECTION_READ, ELEMENT, operation, line);
		script->writes[operation] = script_site(script, DIRECTION_WRITE, ELEMENT, operation, line);
	}
	emit(&script->stream, (struct event){ EVENT_OBJECT, .object = script->object });
	emit_birth(&script->stream, 0, 0, capacity * ELEMENT);
}

static inline void script_update_object(struct script *script)
{
	emit(&script->stream, (struct event){ EVENT_OBJECT, .object = script->object });
}

static inline const struct findings *script_end(struct script *script)
{
	emit_end(&script->stream);
	return analysis_finish(script->analysis);
}

static inline void touch(struct script *script, uint32_t site, uint64_t index)
{
	emit_access(&script->stream, 0, site, index * ELEMENT);
}

static inline void walk(struct script *script, uint32_t site, uint64_t first, int64_t step, uint64_t count)
{
	emit_sweep(&script->stream, 0, site, first * ELEMENT, step * ELEMENT, count);
}

static inline void read_all(struct script *script)
{
	walk(script, script->reads[OPERATION_NONE], 0, 1, script->length);
}

static inline void edit(struct script *script, enum edit_kind kind, uint64_t index, uint64_t count)
{
	static const enum operation operations[EDIT_KINDS] = { OPERATION_INSERT, OPERATION_DELETE,
		                                               OPERATION_CLEAR, OPERATION_REVERSE,
		                                               OPERATION_SORT };
	if (kind == EDIT_INSERT)
		script->length += count;
	else if (kind == EDIT_DELETE || kind == EDIT_CLEAR)
		script->length -= count;
	else
		script->length = count;
	struct event_edit change = {
		0, script->writes[operations[kind]], kind, index, count, script->length
	};
	emit(&script->stream, (struct event){ EVENT_EDIT, .edit = change });
}

static inline void push(struct script *script, bool back, uint64_t times)
{
	for (; times; times--) {
		uint64_t index = back ? script->length : 0;
		touch(script, script->writes[OPERATION_INSERT], index);
		edit(script, EDIT_INSERT, index, 1);
	}
}

/** Reads each element before it goes. */
static inline void pop(struct script *script, bool back, uint64_t times)
{
	for (; times; times--) {
		uint64_t index = back ? script->length - 1 : 0;
		touch(script, script->reads[OPERATION_NONE], index);
		edit(script, EDIT_DELETE, index, 1);
	}
}

static inline void sort(struct script *script)
{
	walk(script, script->reads[OPERATION_SORT], 0, 1, script->length);
	walk(script, script->writes[OPERATION_SORT], 0, 1, script->length);
}

/** Scans from the front that stop at random. */
static inline void look_up(struct script *script, enum operation operation, uint64_t times)
{
	for (; times; times--)
		walk(script, script->reads[operation], 0, 1, 1 + random_below(&script->seed, script->length));
}

static inline void bisect(struct script *script, uint64_t wanted)
{
	for (uint64_t low = 0, high = script->length; low < high;) {
		uint64_t middle = low + (high - low) / 2;
		touch(script, script->reads[OPERATION_BISECT], middle);
		*(middle < wanted ? &low : &high) = middle + (middle < wanted);
	}
}

static const bool FRONT = false, BACK = true;

static inline int script_set_up(void **state)
{
	*state = ph_new(struct script);
	script_begin(*state, OBJECT_VECTOR, "a.cpp", LIST_CAPACITY);
	return 0;
}

/** Begins again with another list. */
static inline void script_restart(struct script *script, enum object_kind kind, const char *file,
                                  uint64_t capacity)
{
	analysis_destroy(script->analysis);
	script_begin(script, kind, file, capacity);
}

static inline int script_tear_down(void **state)
{
	analysis_destroy(((struct script *)*state)->analysis);
	free(*state);
	return 0;
}

#define SCRIPT_TEST(name) cmocka_unit_test_setup_teardown(name, script_set_up, script_tear_down)
