#include "events/machine.h"

static const double WIDEST_FACTOR = 1e4;

static const struct {
	const char *name;
	double typical;
} rows[MACHINE_FIGURES] = {
	[MACHINE_CYCLE] = { "cycle_seconds", 0.33e-9 },
	[MACHINE_THREAD_START] = { "thread_start_seconds", 80e-6 },
	[MACHINE_FORK] = { "fork_seconds", 1.5e-6 },
	[MACHINE_DEAL] = { "deal_seconds", 80e-9 },
	[MACHINE_FIRST_TOUCH] = { "first_touch_seconds_per_byte", 0.3e-9 },
	[MACHINE_CACHE] = { "cache_bytes", 16 << 20 },
	[MACHINE_CORE_BANDWIDTH] = { "core_bytes_per_second", 12e9 },
	[MACHINE_BANDWIDTH] = { "bytes_per_second", 24e9 },
	[MACHINE_SHARED_UPDATE] = { "shared_update_seconds_per_byte", 2e-9 },
};

struct machine machine_typical(void)
{
	struct machine machine = { .cores = 1 };
	for (unsigned at = 0; at < MACHINE_FIGURES; at++)
		machine.figures[at] = rows[at].typical;
	return machine;
}

const char *machine_figure_name(enum machine_figure figure)
{
	return rows[figure].name;
}

bool machine_is_plausible(const struct machine *machine)
{
	for (unsigned at = 0; at < MACHINE_FIGURES; at++) {
		double factor = machine->figures[at] / rows[at].typical;
		if (!(factor > 1 / WIDEST_FACTOR && factor < WIDEST_FACTOR))
			return false;
	}
	return machine->cores && machine->cores <= MACHINE_MOST_CORES &&
	       machine->calibration <= CALIBRATION_QUIET;
}

void machine_encode(byte_buffer *out, const struct machine *machine)
{
	append_number(out, LOOP_PACKET_MACHINE);
	append_number(out, machine->cores);
	append_number(out, machine->calibration);
	for (unsigned at = 0; at < MACHINE_FIGURES; at++)
		append_real(out, machine->figures[at]);
}

bool machine_decode(struct byte_reader *in, struct machine *ret)
{
	ret->cores = get_u32(in);
	ret->calibration = get_up_to(in, CALIBRATION_QUIET);
	for (unsigned at = 0; at < MACHINE_FIGURES; at++)
		ret->figures[at] =
			at > MACHINE_BANDWIDTH && in->at == in->end ? rows[at].typical : get_real(in);
	return !in->bad && machine_is_plausible(ret);
}
