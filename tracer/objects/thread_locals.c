// Thread-local arrays. The executable's lie at a fixed place below the thread pointer; a library's are
// found when the thread asks __tls_get_addr for one of them.
#include "tracer/objects/traced.h"

uint64_t tls_block_of(const struct traced_thread *thread, const struct image *image)
{
	vec_each(block, &thread->tls_blocks)
		if (block->image == image)
			return block->address;
	return 0;
}

void tls_place_block(struct traced_thread *thread, struct image *image, ph_addr address)
{
	if (tls_block_of(thread, image) == address)
		return;
	tls_clear(thread, image);
	vec_push(&thread->tls_blocks, (struct tls_block){ image, address });
	thread->tls_version++;
	const struct variable *const *variables;
	for (size_t at = 0, count = image->own ? module_thread_variables(image->module, &variables) : 0;
	     at < count; at++)
		storage_add_variable(thread->process, variables[at], address + variables[at]->address,
		                     variables[at]->type->size, STORAGE_THREAD, 0);
}

void tls_set_thread_pointer(struct traced_thread *thread, ph_addr fs_base)
{
	struct image *executable = thread->process->space.executable.image;
	thread->fs_base = fs_base;
	if (!fs_base || !executable || !executable->own)
		return;
	const struct module_info *info = module_info(executable->module);
	if (info->tls_size)
		tls_place_block(thread, executable, fs_base + executable_thread_offset(info));
}

void tls_clear(struct traced_thread *thread, const struct image *image)
{
	for (size_t at = thread->tls_blocks.count; at-- > 0;) {
		struct tls_block block = thread->tls_blocks.items[at];
		if (image && block.image != image)
			continue;
		storage_clear(thread->process,
		              (struct span){ block.address, module_info(block.image->module)->tls_size });
		vec_remove(&thread->tls_blocks, at);
	}
}
