// Fortran's DO loops, with END DO or a label.
#include "source/fortran/statements.h"
#include "source/text_loops.h"

struct open_loop {
	int index;
	uint32_t label; // of the statement that ends it, or 0
};

struct reader {
	struct text_loops *loops;
	VEC(struct open_loop) open;
};

static void close_loop(struct reader *reader, const struct statement_text *last)
{
	reader->loops->loops.items[reader->open.items[--reader->open.count].index].end =
		text_at(last->last_line, UINT32_MAX);
}

static void open_loop(struct reader *reader, const struct statement_text *header, uint32_t label)
{
	struct text_loop loop = { .begin = text_at(header->line, header->column),
		                  .end = UINT64_MAX,
		                  .control_begin = text_at(header->line, header->column),
		                  .control_end = text_at(header->last_line, UINT32_MAX),
		                  .parent = reader->open.count ? vec_last(&reader->open).index : -1 };
	vec_push(&reader->open, (struct open_loop){ (int)reader->loops->loops.count, label });
	vec_push(&reader->loops->loops, loop);
}

static void read_statement(struct reader *reader, const struct statement_text *statement)
{
	uint32_t label;
	if (after_do(statement->text, &label))
		open_loop(reader, statement, label);
	else if (reader->open.count && !vec_last(&reader->open).label &&
	         after_word(statement->text, "enddo") && !is_assignment(statement->text))
		close_loop(reader, statement);
	while (statement->label && reader->open.count && vec_last(&reader->open).label == statement->label)
		close_loop(reader, statement);
}

void text_loops_of_fortran(const char *text, size_t size, struct source_form form, struct text_loops *ret)
{
	struct reader reader = { .loops = ret };
	statement_texts statements = { 0 };
	*ret = (struct text_loops){ 0 };
	statements_split(text, size, form, &statements);
	vec_each(statement, &statements)
		read_statement(&reader, statement);
	statements_free(&statements);
	vec_free(&reader.open);
}
