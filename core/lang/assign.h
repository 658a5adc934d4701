/* What `env set` makes of the text that it is given. */
#pragma once

#include "core/lang/cipher.h"
#include "core/lang/path.h"

enum esc_secrecy {
	ESC_AS_BEFORE, /* a secret stays one, and a new value that looks like one is refused */
	ESC_AS_SECRET, /* any bytes, exactly */
	ESC_AS_PLAINTEXT,
};

struct esc_assignment {
	struct esc_path path;
	struct esc_str value;
	enum esc_secrecy secrecy;
	bool is_string; /* and not YAML */
	/* The environment's values, to see what is inherited. NULL if they cannot be had. */
	const struct esc_value *before;
	const char *warning; /* a result: NULL, or what YAML has dropped of the value */
};

/* Replaces the text of a definition by one in the arena. With no cipher, a secret is written as a
 * plain fn::secret, for the save to seal. */
int esc_assign(struct esc_assignment *assignment, const struct esc_cipher *cipher,
	       struct esc_arena *arena, struct esc_str *text, struct esc_err *err);
