#include "events/loop_sample.h"

#define MOST_BYTES (UINT64_C(1) << 56)

void sample_item_encode(byte_buffer *out, const struct sample_item *item)
{
	append_number(out, item->kind);
	if (item->kind == SAMPLE_VARIABLE) {
		append_string(out, item->variable.name);
		append_number(out, item->variable.medium);
		append_number(out, item->variable.element_size);
		append_number(out, item->variable.row_length);
	} else if (item->kind == SAMPLE_SITE) {
		append_place(out, &item->site.place);
		append_number(out, item->site.reduction);
		append_number(out, item->site.flags);
	} else if (item->kind == SAMPLE_ENTER) {
		append_number(out, item->loop);
	} else if (item->kind == SAMPLE_LEAVE) {
		append_number(out, item->was_test);
	} else if (item->kind == SAMPLE_READ || item->kind == SAMPLE_WRITE) {
		append_number(out, item->access.variable);
		append_number(out, item->access.site);
		append_number(out, item->access.offset);
		append_number(out, item->access.size);
	}
}

bool sample_item_decode(struct byte_reader *in, struct sample_item *ret)
{
	ret->kind = get_up_to(in, SAMPLE_KINDS - 1);
	if (ret->kind == SAMPLE_VARIABLE) {
		ret->variable.name = get_string(in);
		ret->variable.medium = get_up_to(in, MEDIUM_KINDS - 1);
		ret->variable.element_size = get_up_to(in, MOST_BYTES) ?: reader_fail(in);
		ret->variable.row_length = get_up_to(in, MOST_BYTES);
	} else if (ret->kind == SAMPLE_SITE) {
		get_place(in, &ret->site.place);
		ret->site.reduction = get_up_to(in, REDUCTION_KINDS - 1);
		ret->site.flags = get_number(in) & SAMPLE_SITE_FLAGS;
	} else if (ret->kind == SAMPLE_ENTER) {
		ret->loop = get_u32(in);
	} else if (ret->kind == SAMPLE_LEAVE) {
		ret->was_test = get_up_to(in, 1);
	} else if (ret->kind == SAMPLE_READ || ret->kind == SAMPLE_WRITE) {
		ret->access.variable = get_u32(in);
		ret->access.site = get_u32(in);
		ret->access.offset = get_up_to(in, MOST_BYTES);
		ret->access.size = get_up_to(in, MOST_BYTES) ?: reader_fail(in);
	}
	return ret->kind && !in->bad;
}
