/* The operations that save a whole definition. Each save is checked, sealed, and durable on
 * return. All take `rwx`. */
#pragma once

#include "core/service/env/definition.h"

struct esc_save_args {
	struct esc_name name;
	struct esc_definition definition;
};

/* Gives the latest revision afterwards, which means nothing after `check_only`. */
ESC_DECLARE_OP(esc_save_op, struct esc_save_args, struct esc_revision_id);

struct esc_rollback_args {
	struct esc_ref ref;
	bool replaces_state;
};

/* Saves the text of an earlier revision as a new one. */
ESC_DECLARE_OP(esc_rollback_op, struct esc_rollback_args, struct esc_none);

struct esc_encrypt_args {
	struct esc_name name;
	struct esc_str plaintext;
};

/* Gives what follows `ciphertext:` in a definition of this environment. */
ESC_DECLARE_OP(esc_encrypt_op, struct esc_encrypt_args, struct esc_str);
