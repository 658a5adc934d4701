/* Opened environments, kept for their openers to read. Threads may share them. */
#pragma once

#include "core/service/session/table.h"

#define ESC_SESSION_DEFAULT (3600 * ESC_SECOND)
#define ESC_SESSION_LONGEST (24 * ESC_SESSION_DEFAULT)

struct esc_open_session_args {
	struct esc_evaluate_args evaluate;
	struct esc_sessions *sessions;
};

/* Opens for the given lifetime or until a credential expires, and gives the session's id. */
ESC_DECLARE_OP(esc_open_session_op, struct esc_open_session_args, struct esc_str);

struct esc_read_session_args {
	struct esc_name name; /* as it was opened */
	struct esc_sessions *sessions;
	struct esc_str id;
	struct esc_str property; /* a path; empty for everything */
};

/* Checks the caller again, and records the read. To anyone but its opener, a session is -ENOENT. */
ESC_DECLARE_OP(esc_read_session_op, struct esc_read_session_args, const struct esc_value *);
