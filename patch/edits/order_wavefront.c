// A wavefront in C or C++: in strips, or else in blocks that wait for each other. Without OpenMP each means
// the same.
#include <inttypes.h>

#include "patch/edits/order.h"

static const char *block_test(struct rewriter *rewriter, const struct wavefront_facts *wave,
                              const char *block)
{
	return rewriter_format(rewriter, "%s %c%s %s%s", block, wave->inner_descends ? '>' : '<',
	                       wave->is_inclusive ? "=" : "", wave->is_wide_unsigned ? "(long)" : "",
	                       wave->bound);
}

// clang's run time waits for ever for the block after the last.
static const char *waiting(struct rewriter *rewriter, const struct wavefront_facts *wave, const char *block,
                           uint64_t length)
{
	const char *wait = rewriter_format(rewriter, "#pragma omp ordered depend(sink: %s %c 1, ",
	                                   wave->outer, wave->outer_descends ? '+' : '-');
	const char *next =
		rewriter_format(rewriter, "%s %c %" PRIu64, block, wave->inner_descends ? '-' : '+', length);
	return wave->looks_ahead
	               ? rewriter_format(rewriter, "%s%s)\nif (%s) {\n%s%s%s)\n}", wait, block,
	                                 block_test(rewriter, wave, next), rewriter->unit, wait, next)
	               : rewriter_format(rewriter, "%s%s)", wait, block);
}

static const char *block_header(struct rewriter *rewriter, const struct wavefront_facts *wave,
                                const char *block, const char *length)
{
	return rewriter_format(rewriter, "for (%s%s = %s; %s; %s %c= %s)",
	                       rewriter->facts->hazards & HAZARD_OLD_C ? "" : "long ", block, wave->start,
	                       block_test(rewriter, wave, block), block, wave->inner_descends ? '-' : '+',
	                       length);
}

static void keep_to_block(struct rewriter *rewriter, const struct wavefront_facts *wave, const char *block,
                          const char *length)
{
	rewriter_change(rewriter, wave->header,
	                rewriter_format(rewriter, "for (%s = %s; %s%s && %s%s %c %s %c %s; %s%s)",
	                                wave->declaration, block, wave->inner, wave->test,
	                                wave->is_wide_unsigned ? "(long)" : "", wave->inner,
	                                wave->inner_descends ? '>' : '<', block,
	                                wave->inner_descends ? '-' : '+', length, wave->inner, wave->step));
}

static void put_waiting_blocks(struct rewriter *rewriter, const struct loop_finding *rest,
                               const struct wavefront_facts *wave)
{
	const char *block = rewriter_name(rewriter, "", "block"),
		   *length = rewriter_format(rewriter, "%" PRIu64, rest->farm.chunk);
	if (rewriter->facts->hazards & HAZARD_OLD_C) {
		prepare_declarations(rewriter);
		put_line(rewriter, "long %s;", block);
	}
	rewriter_wrap(rewriter, wave->whole,
	              &(struct wrapping){ .header = block_header(rewriter, wave, block, length),
	                                  .prologue = waiting(rewriter, wave, block, rest->farm.chunk),
	                                  .epilogue = "#pragma omp ordered depend(source)" });
	keep_to_block(rewriter, wave, block, length);
	put_comment(rewriter, WAVEFRONT_COMMENT);
	put_assuming(rewriter, directive_ending_with(rest, loop_edit(rest), false, WAVEFRONT_SCHEDULE));
	put_loop(rewriter);
}

// OpenMP gives a thread the same rows in each static loop of a region, so only the threads need an order.
static void put_strips(struct rewriter *rewriter, const struct loop_finding *rest,
                       const struct wavefront_facts *wave)
{
	bool is_old = rewriter->facts->hazards & HAZARD_OLD_C;
	const char *strip = rewriter_name(rewriter, "", "strip"),
		   *width = rewriter_name(rewriter, strip, "width"),
		   *start = wave->start[strspn(wave->start, "abcdefghijklmnopqrstuvwxyz0123456789_")]
	                            ? rewriter_format(rewriter, "(%s)", wave->start)
	                            : wave->start,
		   *bound = wave->bound;
	prepare_declarations(rewriter);
	put_comment(rewriter, STRIP_COMMENT);
	put_line(rewriter, "long %s%s%s = (%s - %s) / %d + %" PRIu64 ";", is_old ? strip : "",
	         is_old ? ", " : "", width, wave->inner_descends ? start : bound,
	         wave->inner_descends ? bound : start, MOST_STRIPS, rest->farm.chunk);
	put_assuming(
		rewriter,
		region_directive(rest, false, is_old ? rewriter_format(rewriter, "private(%s)", strip) : ""));
	put_line(rewriter, "%s", block_header(rewriter, wave, strip, width));
	open_block(rewriter, false);
	bool is_flat = rewriter_keep_indentation(rewriter);
	rewriter_wrap(rewriter, wave->whole,
	              &(struct wrapping){ .directive = "#pragma omp ordered", .is_one_statement = true });
	keep_to_block(rewriter, wave, strip, width);
	put_line(rewriter, "#pragma omp for " STRIP_SCHEDULE " nowait");
	put_loop(rewriter);
	rewriter->depth += is_flat;
}

void put_wavefront(struct rewriter *rewriter, const struct ordering *ordering)
{
	(ordering->rest.farm.has_strips ? put_strips : put_waiting_blocks)(rewriter, &ordering->rest,
	                                                                   &ordering->facts.wavefront);
}
