// tracer/process/protocol.h: what the guardian and the front say to each other.
// The guardian owns ptrace and asks; the front knows the program and answers. The thread that a message
// names stays stopped until the reply. Unasked, the front sends only REPLY_STOP.
#pragma once

#include <sys/user.h>

#include "disasm/decode/insn.h"
#include "tracer/tracer.h"

enum message_kind {
	// These get a reply.
	MESSAGE_PROCESS,   // all its threads are stopped
	MESSAGE_THREAD,    // with its ring's descriptor; `count` segments at `address`
	MESSAGE_CONTROL,   // with the descriptor of the control block at `address`
	MESSAGE_ARENA,     // with the descriptor of an arena at `address`
	MESSAGE_READY,     // the process is about to run under `engine`
	MESSAGE_TRANSLATE, // where does regs.rip go on? `reason` is a REASON_
	MESSAGE_STEP,      // the thread is at regs.rip; `leaving` if it will not run that now
	MESSAGE_WATCH_HIT, // `count` has a bit for each watchpoint
	MESSAGE_RING_FULL,
	MESSAGE_CODE_CHANGED, // `size` bytes at `address`
	MESSAGE_FORKING,      // `pid` has just made the child `count`
	MESSAGE_TERMINAL_USE, // it is about to read or write one of the request's terminal_streams
	MESSAGE_THREAD_END,
	MESSAGE_PROCESS_END,
	// These get none.
	MESSAGE_NOTICE,
	MESSAGE_LOSS,      // accesses go unrecorded; `text` says why
	MESSAGE_FAILURE,   // `text`, `hint`, and the exit status in `count`
	MESSAGE_ROOT_STOP, // the launched program was stopped by signal `count`, or continued if that is 0
	MESSAGE_ROOT_END,  // the wait status is in `count`
	MESSAGE_RELEASED,  // nothing is traced any longer
};

struct vector_registers {
	uint8_t vectors[32][64];
	uint64_t opmasks[8], mmx[8];
};

struct message {
	enum message_kind kind;
	pid_t pid, tid;
	enum engine engine;
	uint32_t reason, count;
	bool leaving, has_vectors;
	ph_addr address;
	uint64_t size;
	struct user_regs_struct regs;
	union { // sent only when needed
		struct {
			char text[400], hint[400];
		};
		struct vector_registers vectors;
	};
};

enum reply_kind {
	REPLY_OK,
	REPLY_STOP,         // not a reply: let everything go
	REPLY_REFUSE,       // let this process go; end it if it was launched and has not yet run
	REPLY_NATIVE,       // run the program's own code from here
	REPLY_NEED_ARENA,   // map one at `address`, then ask again
	REPLY_NEED_VECTORS, // ask again with the vector registers
};

enum { WATCHPOINTS = 4 };

struct watchpoint {
	ph_addr address;
	uint8_t size; // 1, 2, 4 or 8; 0 if unused
};

enum { STEP_MAX_WORDS = 3, STEPS_AHEAD = 15 };

/** What the guardian must know of an instruction to step it without asking. */
struct step_plan {
	ph_addr address; // 0 if there is no plan
	bool is_system_call, pushes_flags;
	bool needs_front;                          // for what it records
	uint8_t words;                             // of its record, after the header
	uint32_t block;                            // that header; 0 if it leaves no record
	struct address_form forms[STEP_MAX_WORDS]; // each word's value, before it runs
};

struct reply {
	enum reply_kind kind;
	bool reusable;  // it serves whoever comes there next
	bool following; // the front must see this thread's next entry too
	ph_addr address;
	ph_addr code_begin, code_end; // the mapping that the answer depends on
	uint64_t code_inode;
	struct watchpoint watchpoints[WATCHPOINTS];
	struct step_plan step,
		ahead[STEPS_AHEAD]; // the second are of those that follow; sent only if there are any
};

/** `fd` is passed along unless it is -1. These return false when the other side has gone. */
bool message_send(int socket, const struct message *message, int fd);
bool message_receive(int socket, struct message *ret, int *fd_ret);
bool reply_send(int socket, const struct reply *reply);
bool reply_receive(int socket, struct reply *ret);

/** General register `number`, in encoding order. */
unsigned long long *regs_gpr(struct user_regs_struct *regs, int number);
void regs_to_gprs(const struct user_regs_struct *regs, uint64_t gprs[16]);
