// tracer/heap/heap.h: heap blocks, and the calling contexts that give them their names.
// A context is an allocation site and the user's calls that lead to it, innermost first, for as long as
// each function could hand the block to its caller. Blocks from one context are one object. So
// `a = make(n)` and `b = make(n)` are two objects, though one malloc serves both.
#pragma once

#include "dwarf/select/node_layout.h"
#include "source/c_assignment.h"
#include "tracer/heap/owners.h"

enum { CONTEXT_MAX_CALLS = 5, CONTEXT_MAX_DEPTH = 10 }; // the second counts calls in allocators too
enum { MOST_WRAPPER_BYTES = 512 }; // that a wrapper of malloc adds, for a header and alignment

struct heap_name {
	char *expression; // NULL if there is none
	struct source_place place;
	const struct type *type; // of the owner
	struct block_owner layout;
	const struct variable *root;
	int rank;                         // the highest wins
	size_t holder_length;             // as in traced_object
	struct run_shape shape;           // of a Fortran array
	const struct container_type *row; // or NULL
	bool is_doubtful;                 // as in found_owner
	uint64_t offset;                  // of the owner's pointer in the block, past a wrapper's header
};

static inline bool heap_name_is_typed(const struct heap_name *name)
{
	return name->row || name->layout.element_size || name->layout.element->kind != TYPE_VOID;
}

struct heap_binding {
	const struct selected *selected;
	uint64_t offset; // of the pointer in the block
	uint64_t size;   // unless 0, it holds only for blocks of this size
};

/** What the allocation's source says of a block with room for several structs. It is read for the first. */
struct block_text {
	const struct code_point *call;
	bool is_read;
	enum c_block_form form;
};

/** The objects that a name gives a block: the whole of it, or the arrays in a single struct. */
struct heap_objects {
	struct traced_object *whole;
	const struct type *element;
	enum block_role role;
	enum { COUNT_BY_SIZE, COUNT_ONE, COUNT_MANY } count; // of elements: Fortran's types say
	bool is_node;                                        // if the block holds just one
	bool is_library_node;
	bool is_derived; // each block is one object of the element's class, or of one derived from it
	struct node_layout node;
	bool *is_header;               // some block of its type has had more after it
	struct block_text *text;       // or NULL
	struct traced_object *payload; // after a single struct, if it is large
	struct traced_object *list;    // of nodes
	struct traced_object *singles; // the blocks that hold one struct and are in no list
	variable_parts parts;
};

struct heap_context {
	struct heap_context *parent; // one call shorter; NULL for the site
	struct code_point *point;
	uint32_t id, depth;
	uint32_t allocator_depth; // how many of those calls are made by the program's own allocators
	bool is_librarys;         // the site is a call of a container library, which allocates inside
	bool calls_plain_new;     // for a site: `new` without brackets
	bool ends;                // no further call belongs to it
	bool examined;            // a block from it was searched for while the target stood still
	enum block_role role;
	ph_addr latest_block;
	uint32_t examinations; // of contexts that it lends its name to
	struct heap_name name; // found in this call's frame, so it holds whoever the callers are
	struct heap_objects objects;
	VEC(struct heap_binding) bindings;
};

// heap_context.c
struct heap_context *heap_context_of_site(struct trace *trace, struct code_point *site);
struct heap_context *heap_context_of_library_call(struct trace *trace, struct code_point *call);
/** NULL if no block has come from there. Sites that have come earlier have lower ids. */
const struct heap_context *heap_context_known_site(const struct trace *trace, const struct code_point *site);
/** `context` itself if it takes no more calls. */
struct heap_context *heap_context_extend(struct trace *trace, struct heap_context *context,
                                         struct code_point *call);
/** The outermost name with a known element type, a sure one if it can, else the outermost; or NULL. */
const struct heap_name *heap_context_name(const struct heap_context *context);
/** The context whose objects it uses while it has not been examined. */
struct heap_context *heap_context_lender(struct heap_context *context);
/** False if so many of its kind have been examined that another would add little. */
bool heap_context_needs_examining(struct heap_context *context);
/** What a library allocator at the site says that it returns, or NULL. */
const struct type *heap_context_type_hint(const struct heap_context *context);
/** Makes or renames its objects. */
void heap_context_describe(struct trace *trace, struct heap_context *context);
void heap_contexts_free(struct trace *trace);
void heap_name_set(struct heap_name *name, const struct found_owner *owner, int rank);
/** `block_type` is what the allocator says the block holds, or NULL. */
void heap_objects_describe(struct trace *trace, struct heap_objects *objects, const struct heap_name *name,
                           const struct type *block_type, enum block_role role);
void heap_objects_note_arena(const struct heap_objects *objects);
/** Whether a -var that is no variable's expression has its name. */
bool heap_context_is_wanted(struct trace *trace, struct heap_context *context);
enum block_role heap_context_role(const struct heap_context *context);

// heap.c
void heap_wrapper_entered(struct traced_thread *thread, ph_addr return_address, bool is_plain_new);
void heap_allocator_returned(struct traced_thread *thread, const struct library_call_record *call);
/** The live one that begins there, or all zeros. */
struct heap_block heap_block_at(struct traced_process *process, ph_addr address);
void heap_release(struct traced_thread *thread, ph_addr address, bool by_realloc);
/** Begins to trace the block if -var asks for the name that it has got since its allocation. */
void heap_block_renamed(struct traced_thread *thread, ph_addr address);
/** A block that the program's own allocator has cut from a larger one. */
void heap_add_carved(struct traced_thread *thread, struct span span, struct code_point *call);
/** Gives `block`, which a wrapper has from malloc, its objects. Only `span` is the caller's. */
void heap_add_wrapped(struct traced_thread *thread, struct heap_block block, struct span span);
/** `objects` may be NULL, and so may `thread` for a block that is found on attaching. Returns its one region,
 * if any. */
struct region *heap_add_block(struct traced_process *process, struct traced_thread *thread,
                              struct heap_block block, const struct heap_objects *objects);

// name_by_text.c
enum c_block_form block_form_by_text(const struct code_point *call, const struct type *element);
/** The array that `call` sorts, or NULL. The caller frees it. */
char *sorted_by_text(const struct code_point *call);

// arenas.c
void arena_call_begun(struct traced_thread *thread, struct code_point *call, uint64_t size);
/** Whether the block, which malloc gave during the current call, is there for that call's result alone. */
bool arena_call_wraps(const struct traced_thread *thread, struct span block, uint64_t result);
/** Notes a block from malloc. True if its objects have to wait for the end of the current call. */
bool arena_call_allocated(struct traced_thread *thread, struct heap_block block);
void arena_call_returned(struct traced_thread *thread, struct code_point *call, uint64_t result);

// pointers.c
/** Reads the chain of pointers. `frame` needs only its bias for a static root. */
bool selected_pointer_value(const struct selected *selected, const struct frame_state *frame, uint64_t *ret);
/** Traces what the selected pointer, whose value is `pointer`, refers to. */
void selected_pointer_bind(struct traced_process *process, const struct selected *selected, ph_addr pointer);
typedef void selected_pointer_visitor(void *context, const struct selected *selected, ph_addr pointer);
/** Visits each selected pointer that can be read in a stopped thread. */
void selected_pointers_visit(struct traced_thread *thread, const stack_frames *frames,
                             selected_pointer_visitor *visit, void *context);

/** For a thread that has stopped at these probes, and whose records have all been read. */
void selected_pointers_look(struct traced_thread *thread, const variable_probes *probes, uint64_t bias,
                            const struct user_regs_struct *regs);

// adoption.c
/** Finds what a stopped process already has: frames, and the heap blocks that its variables hold. */
void process_adopt(struct traced_process *process);
/** Reads the debug information that process_adopt will need, before the target is stopped for it. */
void process_rehearse_adoption(struct traced_process *process);
