#include "events/loop_source.h"

uint64_t loop_source_digest(const void *text, size_t size)
{
	uint64_t digest = 0xcbf29ce484222325U;
	for (size_t at = 0; at < size; at++)
		digest = (digest ^ ((const uint8_t *)text)[at]) * 0x100000001b3U;
	return digest;
}

static void written_encode(byte_buffer *out, const struct written *written)
{
	append_string(out, written->name);
	append_number(out, written->form);
	append_number(out, written->role);
	append_number(out, written->reduction);
	append_string(out, written->step);
	append_number(out, written->kind);
	append_number(out, written->distance);
	append_number(out, written->write_line);
	append_number(out, written->read_line);
	append_number(out, written->read_later | written->is_conditional << 1 | written->is_floating << 2 |
	                           written->is_reachable << 3);
	append_string(out, written->element);
	append_number(out, written->size);
}

static bool has_additions(const struct loop_source *source)
{
	vec_each(written, &source->written)
		if (written->write_lines)
			return true;
	return source->shape.is_known;
}

bool text_sites_are_equal(const struct text_site *a, const struct text_site *b)
{
	return a->kind == b->kind && a->is_guarded == b->is_guarded &&
	       a->takes_open_macro == b->takes_open_macro && a->takes_element == b->takes_element &&
	       a->wraps == b->wraps && strcmp(a->fits_if ?: "", b->fits_if ?: "") == 0 && a->row == b->row &&
	       a->through_line == b->through_line && a->kin.first == b->kin.first &&
	       a->kin.last == b->kin.last && a->first_line == b->first_line && a->last_line == b->last_line &&
	       strcmp(a->file, b->file) == 0 && strcmp(a->callee ?: "", b->callee ?: "") == 0 &&
	       strcmp(a->prevented_by ?: "", b->prevented_by ?: "") == 0;
}

void text_site_encode(byte_buffer *out, const struct text_site *site)
{
	append_number(out, site->kind);
	append_number(out, site->row);
	append_string(out, site->file);
	append_string(out, site->callee);
	append_number(out, site->first_line);
	append_number(out, site->last_line);
	append_number(out, site->company);
	append_number(out, site->is_rewrite | site->takes_open_macro << 1 | site->takes_element << 2 |
	                           site->wraps << 3 | (site->through != NULL) << 4 |
	                           (site->fits_if != NULL) << 5 | (site->kin.last != 0) << 6);
	if (site->wraps || site->fits_if)
		append_string(out, site->fits_if);
	append_number(out, site->is_guarded);
	append_string(out, site->prevented_by);
	if (site->through) {
		append_string(out, site->through);
		append_number(out, site->through_line);
	}
	if (site->kin.last) {
		append_number(out, site->kin.first);
		append_number(out, site->kin.last);
	}
}

struct text_site text_site_decode(struct byte_reader *in, size_t rows)
{
	struct text_site site = { .kind = get_up_to(in, SITE_KINDS - 1) };
	site.row = get_up_to(in, rows);
	site.file = get_string(in) ?: "";
	site.callee = get_string(in);
	site.first_line = get_u32(in);
	site.last_line = get_u32(in);
	site.company = get_u32(in);
	uint64_t flags = get_number(in);
	site.is_rewrite = flags & 1;
	site.takes_open_macro = flags & 2;
	site.takes_element = flags & 4;
	site.wraps = flags & 8;
	site.fits_if = site.wraps || flags & 32 ? get_line(in) : NULL;
	site.is_guarded = get_up_to(in, 1);
	site.prevented_by = get_string(in);
	if (flags & 16) {
		site.through = get_string(in);
		site.through_line = get_u32(in);
	}
	if (flags & 64) {
		site.kin.first = get_u32(in);
		site.kin.last = get_u32(in);
	}
	return site;
}

static void sites_encode(byte_buffer *out, const struct loop_source *source)
{
	vec_each(written, &source->written) {
		append_string(out, written->variable);
		append_number(out, written->declared_line);
		append_string(out, written->alias);
		append_number(out, written->alias_lines);
		append_string(out, written->apart_if);
		append_number(out, written->is_declared | written->ends_whole << 1 |
		                           written->is_bypassed << 2 | written->is_flag << 3 |
		                           written->may_hold_other_bits << 4 | written->is_fixed << 5 |
		                           written->has_copy << 6 | written->is_set_first << 7 |
		                           written->takes_atomics << 8 | written->is_emptied << 9);
	}
	append_number(out, source->sites.count);
	vec_each(site, &source->sites)
		text_site_encode(out, site);
	append_number(out, source->lengths.count);
	vec_each(length, &source->lengths) {
		append_number(out, length->line);
		append_string(out, length->text);
	}
	append_string(out, source->stack_test);
	append_string(out, source->open_macro);
}

static void sites_decode(struct byte_reader *in, struct loop_source *source)
{
	source->has_sites = true;
	vec_each(written, &source->written) {
		written->variable = get_string(in);
		written->declared_line = get_u32(in);
		written->alias = get_string(in);
		written->alias_lines = get_number(in);
		written->apart_if = get_string(in);
		uint64_t flags = get_number(in);
		written->is_declared = flags & 1;
		written->ends_whole = flags & 2;
		written->takes_atomics = flags >> 8 & 1;
		written->is_emptied = flags >> 9 & 1;
		written->has_copy = flags >> 6 & 1;
		written->is_set_first = flags >> 7 & 1;
		written->is_bypassed = flags & 4;
		written->is_flag = flags & 8;
		written->may_hold_other_bits = flags & 16;
		written->is_fixed = flags & 32;
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&source->sites, text_site_decode(in, source->written.count));
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct loop_length *length =
			vec_push(&source->lengths, (struct loop_length){ .line = get_u32(in) });
		length->text = get_string(in) ?: "";
	}
	if (in->at < in->end) {
		source->stack_test = get_line(in);
		source->open_macro = get_string(in);
	}
}

// A packet may end before each of these.
static void additions_encode(byte_buffer *out, const struct loop_source *source)
{
	vec_each(written, &source->written)
		append_number(out, written->write_lines);
	if (!source->shape.is_known)
		return;
	loop_shape_encode(out, &source->shape);
	packed_facts_encode(out, source->edit);
	if (source->has_sites)
		sites_encode(out, source);
}

static void additions_decode(struct byte_reader *in, struct loop_source *source)
{
	vec_each(written, &source->written)
		written->write_lines = get_number(in);
	if (in->at < in->end)
		loop_shape_decode(in, &source->shape);
	if (in->at < in->end)
		source->edit = packed_facts_decode(in);
	if (in->at < in->end)
		sites_decode(in, source);
}

void loop_source_encode(byte_buffer *out, const struct loop_source *source)
{
	append_number(out, LOOP_PACKET_SOURCE);
	append_number(out, source->loop);
	append_string(out, source->unread);
	append_number(out, source->digest);
	append_number(out, source->offset);
	append_string(out, source->obstacle);
	append_number(out, source->leaving_line);
	append_number(out, source->is_counted | source->hides_writes << 1 | source->may_alias << 2 |
	                           source->is_unverified << 3 | source->trusts_library << 4 |
	                           source->is_tentative << 5 | source->is_huge << 6);
	append_number(out, source->written.count);
	vec_each(written, &source->written)
		written_encode(out, written);
	if (has_additions(source))
		additions_encode(out, source);
}

static struct written written_decode(struct byte_reader *in)
{
	struct written written = { .name = get_string(in) };
	written.form = get_up_to(in, WRITTEN_FORMS - 1);
	written.role = get_up_to(in, ROLE_KINDS - 1);
	written.reduction = get_up_to(in, REDUCTION_KINDS - 1);
	written.step = get_string(in);
	written.kind = get_up_to(in, DEPENDENCE_KINDS - 1);
	written.distance = get_number(in);
	written.write_line = get_u32(in);
	written.read_line = get_u32(in);
	uint64_t flags = get_number(in);
	written.read_later = flags & 1;
	written.is_conditional = flags & 2;
	written.is_floating = flags & 4;
	written.is_reachable = flags & 8;
	written.element = get_string(in);
	written.size = get_number(in);
	if (!written.name || (written.role == ROLE_LINEAR && !written.step) ||
	    (written.role == ROLE_REDUCTION && !written.reduction))
		reader_fail(in);
	return written;
}

bool loop_source_decode(struct byte_reader *in, struct loop_source *ret)
{
	*ret = (struct loop_source){ .loop = get_u32(in) };
	ret->unread = get_string(in);
	ret->digest = get_number(in);
	ret->offset = get_number(in);
	ret->obstacle = get_string(in);
	ret->leaving_line = get_u32(in);
	uint64_t flags = get_number(in);
	ret->is_counted = flags & 1;
	ret->hides_writes = flags & 2;
	ret->may_alias = flags & 4;
	ret->is_unverified = flags & 8;
	ret->trusts_library = flags & 16;
	ret->is_tentative = flags & 32 && ret->unread;
	ret->is_huge = flags & 64;
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->written, written_decode(in));
	if (in->at < in->end)
		additions_decode(in, ret);
	return !in->bad;
}

void loop_source_free(struct loop_source *source)
{
	vec_free(&source->written);
	vec_free(&source->sites);
	vec_free(&source->lengths);
}
