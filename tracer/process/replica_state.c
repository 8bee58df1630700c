// A replica's vector registers and memory, in and out.
#include <cpuid.h>
#include <elf.h>
#include <limits.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "tracer/process/procfs.h"
#include "tracer/process/replica.h"

enum { XSAVE_MAX = 16384, XSAVE_COMPONENTS_IN_USE = 512, X87_AND_SSE = 3, XMM_BYTES = 16 };
enum { MOST_TRANSFERRED = 1 << 30 };

enum { LEGACY_VECTORS = 16 };

/** The components of the xsave area beyond its legacy part. Each has the same bytes of several registers. */
static struct part {
	unsigned component, count, width;
	unsigned first, stride; // in struct float_registers
	unsigned offset;        // in the area; 0 if the processor has no such part
} parts[] = {
	{ 2, 16, 16, offsetof(struct float_registers, vectors[0][16]), 64, 0 },
	{ 5, 8, 8, offsetof(struct float_registers, masks), 8, 0 },
	{ 6, 16, 32, offsetof(struct float_registers, vectors[0][32]), 64, 0 },
	{ 7, 16, 64, offsetof(struct float_registers, vectors[LEGACY_VECTORS]), 64, 0 },
};

static void locate_parts(size_t area_size)
{
	for (struct part *part = parts; part < parts + ARRAY_LENGTH(parts); part++) {
		unsigned size, offset, unused_ecx, unused_edx;
		if (__get_cpuid_count(0xd, part->component, &size, &offset, &unused_ecx, &unused_edx) &&
		    size && offset + size <= area_size)
			part->offset = offset;
	}
}

void replica_get_floats(struct replica *replica, struct float_registers *ret)
{
	bool is_first = !replica->xsave.items;
	if (is_first)
		replica->xsave.items = ph_calloc(XSAVE_MAX, 1);
	struct iovec area = { replica->xsave.items, XSAVE_MAX };
	ptrace(PTRACE_GETREGSET, replica->stopped->tracee.tid, (long)NT_X86_XSTATE, &area);
	replica->xsave.count = area.iov_len;
	if (is_first)
		locate_parts(area.iov_len);
	const struct user_fpregs_struct *legacy = area.iov_base;
	*ret = (struct float_registers){ .mxcsr = legacy->mxcsr,
		                         .x87_control = legacy->cwd,
		                         .x87_status = legacy->swd,
		                         .x87_tags = legacy->ftw };
	memcpy(ret->x87, legacy->st_space, sizeof(ret->x87));
	for (size_t number = 0; number < LEGACY_VECTORS; number++)
		memcpy(ret->vectors[number], (const uint8_t *)legacy->xmm_space + number * XMM_BYTES,
		       XMM_BYTES);
	for (const struct part *part = parts; part < parts + ARRAY_LENGTH(parts); part++)
		for (size_t number = 0; part->offset && number < part->count; number++)
			memcpy((uint8_t *)ret + part->first + number * part->stride,
			       replica->xsave.items + part->offset + number * part->width, part->width);
}

/** A part is put in use only if it must be, since that slows SSE code down. */
static void set_part(uint8_t *area, const struct part *part, const struct float_registers *floats)
{
	for (size_t number = 0; part->offset && number < part->count; number++) {
		uint8_t *place = area + part->offset + number * part->width;
		const uint8_t *value = (const uint8_t *)floats + part->first + number * part->stride;
		if (memcmp(place, value, part->width) != 0) {
			memcpy(place, value, part->width);
			area[XSAVE_COMPONENTS_IN_USE] |= 1 << part->component;
		}
	}
}

void replica_set_floats(struct replica *replica, const struct float_registers *floats)
{
	struct iovec area = { replica->xsave.items, replica->xsave.count };
	struct user_fpregs_struct *legacy = area.iov_base;
	legacy->mxcsr = floats->mxcsr;
	legacy->cwd = floats->x87_control;
	legacy->swd = floats->x87_status;
	legacy->ftw = floats->x87_tags;
	memcpy(legacy->st_space, floats->x87, sizeof(floats->x87));
	for (size_t number = 0; number < LEGACY_VECTORS; number++)
		memcpy((uint8_t *)legacy->xmm_space + number * XMM_BYTES, floats->vectors[number], XMM_BYTES);
	for (const struct part *part = parts; part < parts + ARRAY_LENGTH(parts); part++)
		set_part(replica->xsave.items, part, floats);
	replica->xsave.items[XSAVE_COMPONENTS_IN_USE] |= X87_AND_SSE;
	ptrace(PTRACE_SETREGSET, replica->stopped->tracee.tid, (long)NT_X86_XSTATE, &area);
}

// The kernel takes longer to look a range up than to copy this much. No page fits in it, so it is mapped.
enum { SHORT_GAP = 256 };

struct batch {
	struct iovec local, remote[IOV_MAX];
	size_t count;
};

/** /proc is slower, but also reaches protected pages. */
static bool move_batch(const struct replica *replica, struct batch *batch, bool writes)
{
	ssize_t moved = (writes ? process_vm_writev : process_vm_readv)(replica->pid, &batch->local, 1,
	                                                                batch->remote, batch->count, 0);
	uint8_t *bytes = batch->local.iov_base;
	for (size_t at = 0; moved != (ssize_t)batch->local.iov_len && at < batch->count; at++) {
		uint64_t address = (uintptr_t)batch->remote[at].iov_base, size = batch->remote[at].iov_len;
		if (!(writes ? memory_write(replica->memory, address, bytes, size)
		             : memory_read(replica->memory, address, bytes, size)))
			return false;
		bytes += size;
	}
	batch->local = (struct iovec){ (uint8_t *)batch->local.iov_base + batch->local.iov_len, 0 };
	batch->count = 0;
	return true;
}

static bool move(const struct replica *replica, const extents *set, void *bytes, bool writes)
{
	struct batch batch;
	batch.local = (struct iovec){ bytes, 0 };
	batch.count = 0;
	vec_each(range, set)
		for (uint64_t at = range->begin, size; at < range->end; at += size) {
			size = ph_min(range->end - at, MOST_TRANSFERRED - batch.local.iov_len);
			batch.remote[batch.count++] = (struct iovec){ (void *)at, size };
			batch.local.iov_len += size;
			if ((batch.count == IOV_MAX || batch.local.iov_len == MOST_TRANSFERRED) &&
			    !move_batch(replica, &batch, writes))
				return false;
		}
	return !batch.count || move_batch(replica, &batch, writes);
}

bool replica_read(const struct replica *replica, const extents *set, byte_buffer *into)
{
	extents cover = { 0 };
	vec_each(range, set) {
		ph_addr end = cover.count ? cover.items[cover.count - 1].end : range->begin;
		extents_add(&cover, range->begin - end < SHORT_GAP ? end : range->begin, range->end);
	}
	size_t size = extents_size(set), more = cover.count < set->count ? extents_size(&cover) : 0;
	uint8_t *bytes = vec_reserve(into, size + more);
	bool is_read = move(replica, &cover, more ? bytes + size : bytes, false);
	if (more)
		extents_pick(&cover, bytes + size, set, bytes);
	into->count = size;
	vec_free(&cover);
	return is_read;
}

bool replica_write(const struct replica *replica, const extents *set, const uint8_t *from)
{
	return move(replica, set, (void *)from, true);
}
