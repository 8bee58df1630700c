#include "tracer/heap/type_paths.h"

/** The heads of sys/queue.h are structs with a member such as `tqh_first`. */
static bool is_queue_head(const char *name)
{
	const char *suffix = strchr(name, '_');
	return suffix && suffix > name && suffix[-1] == 'h' && strcmp(suffix, "_first") == 0;
}

static void add_members(struct u64_map *paths, const struct type *type, struct type_path *path)
{
	const struct member *members;
	for (size_t at = 0, count = type_members(type, &members); at < count; at++) {
		if (type_path_of(paths, members[at].type)->kind == PATH_NONE)
			continue;
		struct member *member = vec_push(&path->members, members[at]);
		if (member->name && is_queue_head(member->name))
			member->name = NULL;
	}
}

static enum path_kind classify(struct u64_map *paths, const struct type *type, struct type_path *path)
{
	struct member inner;
	if (layout_block_owner(type, &path->owner))
		return (path->handle = handle_type_of(type)) ? PATH_HANDLE : PATH_OWNER;
	if ((path->row = container_type_of(type)))
		return PATH_CONTAINER;
	if (layout_chunked_owner(type, &path->chunked))
		return PATH_CHUNKED;
	if (layout_adapted_container(type, &inner)) {
		vec_push(&path->members, inner);
		return PATH_ADAPTER;
	}
	if (type_is_array(type))
		return type_path_of(paths, path->element)->kind ? PATH_ELEMENTS : PATH_NONE;
	if ((type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) && !type_is_library_class(type))
		add_members(paths, type, path);
	return path->members.count ? PATH_MEMBERS : PATH_NONE;
}

const struct type_path *type_path_of(struct u64_map *paths, const struct type *type)
{
	struct type_path *path = u64_map_get(paths, (uintptr_t)type);
	if (path)
		return path;
	path = ph_new(struct type_path);
	u64_map_put(paths, (uintptr_t)type, path); // first, since a damaged type may contain itself
	path->element = shape_of_block(type).element;
	path->is_holder = layout_is_holder(type);
	path->is_node = layout_node(type, &path->node);
	path->kind = classify(paths, type, path);
	return path;
}

static void destroy_path(void *path)
{
	vec_free(&((struct type_path *)path)->members);
	free(path);
}

void type_paths_free(struct u64_map *paths)
{
	u64_map_free(paths, destroy_path);
}
