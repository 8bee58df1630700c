// tracer/area_layout.h: the numbers that C and the in-target assembly share. ring.h explains them,
// and checks the offsets against its structs.
#pragma once

#define AREA_SPILL 0
#define AREA_CURSOR 128
#define AREA_TARGET 136
#define AREA_RESUME 144
#define AREA_REASON 152
#define AREA_CALL_PATH 160
#define AREA_WRAPPER_RETURN 168
#define AREA_THREADED 176
#define AREA_CONTROL 184
#define AREA_QUIET_SP 192
#define AREA_QUIET_ARGS 200
#define AREA_QUIET_MEASURED 232
#define AREA_QUIET_FUNCTION 248
#define AREA_QUIET_SCANS 252
#define AREA_INSIDE_SP 256
#define AREA_TALLY 264
#define AREA_MINUS_FORBIDDEN 320
#define AREA_SUCCESSORS 384
#define AREA_MARKS 4096

// Why a thread rang the doorbell.
#define REASON_ENTER 0 // it did not: it is in the program's own code
#define REASON_STEPPED 1
#define REASON_LOOKUP 2
#define REASON_RING_FULL 3
#define REASON_ALLOCATION 4

// Records with a fixed layout. Higher headers are block ids.
#define RECORD_STAMP 1
#define RECORD_LIBRARY_CALL 2
#define RECORD_SYSTEM_CALL 3
#define RECORD_THREAD_POINTER 4
#define RECORD_SIGNAL 5
#define LIBRARY_CALL_RECORD_BYTES 80

// A scan measures how far a string function went. quiet_call.scans holds two, of 12 bits each.
#define SCAN_SECOND_SHIFT 2 // bits 0-1, 2-3 and 4-5 are argument numbers
#define SCAN_LIMIT_SHIFT 4
#define SCAN_LIMITED 0x40
#define SCAN_TO_NUL 0x80
#define SCAN_FOLDS_CASE 0x100
#define SCAN_IF_NULL_RESULT 0x200
#define SCAN_ENABLED 0x400
#define SCAN_BITS 12
#define SCANS_ALLOCATES 0x1000000
#define SCANS_TLS_INDEX 0x2000000      // measured[1] is the offset in the tls_index at args[0]
#define SCANS_RESULT_THROUGH 0x4000000 // on success, measured[1] is the word at args[0]

// The control block, one to a process: three look-up tables, then the 32-bit hashes of the call paths seen.
#define LOOKUP_SLOTS 65536
#define CONTROL_SEEN_PATHS (3 * LOOKUP_SLOTS * 8)
#define CONTROL_PATH_MASK (CONTROL_SEEN_PATHS + 65536 * 4) // 0 while only new sites may stop
#define SEVERAL_PATHS 0xffffffff // in a slot that two paths share, which would else stop in turn

// Flags of a cache_state.
#define STATE_PC_IN_TARGET 1
#define STATE_QUIET_IS_OVER 2
#define STATE_IN_REPEAT 4
#define STATE_IN_SUMMARY 8
