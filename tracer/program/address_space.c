#include "tracer/program/address_space.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tracer/program/own_modules.h"

enum { PAGE_BYTES = 4096 };

struct cached_page {
	bool readable;
	uint8_t bytes[PAGE_BYTES];
};

static struct ph_error *find_live_thread(struct address_space *space)
{
	thread_ids tids = { 0 };
	struct ph_error *err = procfs_threads(space->pid, &tids);
	vec_each(tid, &tids)
		if (!space->live_tid && !procfs_is_dead(*tid))
			space->live_tid = *tid;
	vec_free(&tids);
	return err || space->live_tid ? err : ph_error_new("process %d has ended", space->pid);
}

/** A 32-bit process's auxiliary vector has another layout, so ask its file first. */
static struct ph_error *check_executable(const struct address_space *space)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/exe", space->live_tid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	unsigned char ident[EI_NIDENT];
	bool is_32_bit =
		fd >= 0 && read(fd, ident, sizeof(ident)) == sizeof(ident) && ident[EI_CLASS] == ELFCLASS32;
	if (fd >= 0)
		close(fd);
	return is_32_bit ? ph_error_hint(ph_error_new("process %d runs a 32-bit program", space->pid),
	                                 "phtrace traces only x86-64 programs; build it without -m32")
	                 : NULL;
}

struct ph_error *address_space_open(struct program *program, pid_t pid, struct address_space *ret)
{
	*ret = (struct address_space){ .program = program, .pid = pid, .memory = -1 };
	struct ph_error *err = find_live_thread(ret);
	if (err || (err = check_executable(ret)))
		return err;
	ret->memory = procfs_open_memory(ret->live_tid, O_RDONLY);
	if (ret->memory < 0)
		return ph_error_os(errno, "cannot read the memory of process %d", pid);
	ret->entry = procfs_auxiliary(ret->live_tid, AT_ENTRY);
	ret->loader_base = procfs_auxiliary(ret->live_tid, AT_BASE);
	return address_space_refresh(ret);
}

void address_space_close(struct address_space *space)
{
	if (space->memory >= 0)
		close(space->memory);
	space->memory = -1;
	address_space_forget_pages(space);
	u64_map_free(&space->resolved_entries, NULL);
	u64_map_free(&space->thread_slots_read, NULL);
	u64_map_free(&space->thread_images, NULL);
	vec_free(&space->thread_blocks);
	vec_free(&space->images);
	vec_free(&space->code);
}

static bool find_bias(const struct module *module, const struct mapping *mapping, uint64_t *ret)
{
	const struct module_info *info = module_info(module);
	for (size_t at = 0; at < info->segment_count; at++) {
		const struct module_segment *segment = &info->segments[at];
		if (segment->executable &&
		    mapping->offset >= (segment->file_offset & -(uint64_t)PAGE_BYTES) &&
		    mapping->offset < segment->file_offset + segment->file_size) {
			*ret = mapping->begin - (segment->address - segment->file_offset + mapping->offset);
			return true;
		}
	}
	return false;
}

static struct ph_error *add_code(struct address_space *space, const mappings *list,
                                 const struct mapping *mapping)
{
	bool is_executable = mapping->begin <= space->entry && space->entry < mapping->end;
	struct placed_image placed = { 0 };
	struct ph_error *err =
		program_image(space->program, space->live_tid, mapping, is_executable, &placed.image);
	if (err)
		return err;
	if (!placed.image->module || !find_bias(placed.image->module, mapping, &placed.bias))
		placed.image = space->program->fileless;
	else if (!space->images.count || memcmp(&vec_last(&space->images), &placed, sizeof(placed)) != 0)
		vec_push(&space->images, placed);
	if (is_executable)
		space->executable = placed;
	placed.image->is_loader |= space->loader_base && placed.bias == space->loader_base;
	// A shared view of a module that is not writable now is for reading its symbols.
	const struct mapping *alias = mappings_find_alias(list, mapping, true);
	bool may_change =
		mapping->writable || mapping->shared || (alias && (alias->writable || !placed.image->module));
	vec_push(&space->code,
	         (struct code_mapping){ mapping->begin, mapping->end, placed, may_change, mapping->inode });
	return NULL;
}

struct ph_error *address_space_refresh(struct address_space *space)
{
	mappings list = { 0 };
	struct ph_error *err = procfs_mappings(space->live_tid, &list);
	if (!err && list.count) {
		space->code.count = space->images.count = 0;
		space->version++;
	}
	vec_each(mapping, &list)
		if (!err && mapping->executable)
			err = add_code(space, &list, mapping);
	mappings_free(&list);
	return err;
}

struct ph_error *address_space_require_debug_info(const struct address_space *space)
{
	vec_each(placed, &space->images)
		if (placed->image->own)
			return NULL;
	return no_debug_info_error(space->executable.image ? space->executable.image->path : "the process");
}

static bool find_code(const struct address_space *space, ph_addr pc, struct code_mapping *ret)
{
	vec_each(code, &space->code)
		if (code->begin <= pc && pc < code->end) {
			*ret = *code;
			return true;
		}
	return false;
}

bool address_space_code_at(struct address_space *space, ph_addr pc, bool refresh, struct code_mapping *ret)
{
	if (find_code(space, pc, ret))
		return true;
	if (refresh)
		ph_error_free(address_space_refresh(space));
	return refresh && find_code(space, pc, ret);
}

const struct placed_image *address_space_image_at(const struct address_space *space, ph_addr address)
{
	vec_each(placed, &space->images) {
		struct address_range extent = module_info(placed->image->module)->extent;
		if (address - placed->bias - extent.begin < extent.end - extent.begin)
			return placed;
	}
	return NULL;
}

bool address_space_decode(struct address_space *space, const struct code_mapping *code, ph_addr pc,
                          struct insn *ret)
{
	uint8_t bytes[INSN_MAX_LENGTH];
	if (pc < code->begin || pc >= code->end)
		return false;
	size_t size = ph_min(sizeof(bytes), code->end - pc);
	return address_space_peek(space, pc, bytes, size) &&
	       decoder_decode(space->program->decoder, bytes, size, pc, ret);
}

static const struct cached_page *page_at(struct address_space *space, ph_addr address)
{
	struct cached_page *page = u64_map_get(&space->pages, address / PAGE_BYTES);
	if (!page) {
		page = ph_realloc(NULL, 1, sizeof(*page));
		page->readable =
			memory_read(space->memory, address & -(uint64_t)PAGE_BYTES, page->bytes, PAGE_BYTES);
		u64_map_put(&space->pages, address / PAGE_BYTES, page);
	}
	return page;
}

bool address_space_peek(void *space, ph_addr address, void *into, size_t size)
{
	for (uint8_t *to = into; size;) {
		const struct cached_page *page = page_at(space, address);
		if (!page->readable)
			return false;
		size_t part = ph_min(size, PAGE_BYTES - address % PAGE_BYTES);
		to = mempcpy(to, page->bytes + address % PAGE_BYTES, part);
		address += part;
		size -= part;
	}
	return true;
}

void address_space_forget_pages(struct address_space *space)
{
	u64_map_free(&space->pages, free);
}
