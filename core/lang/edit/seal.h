/* Encrypts and decrypts the secrets in the text of a definition, and leaves every other byte, and
 * the encoding, as they were. `name` is for messages. Each function returns -EINVAL, with a
 * position, for text that it cannot edit. The result lives in the arena, or is `text` itself if
 * nothing changed. The functions keep no state. */
#pragma once

#include "core/lang/eval/eval.h"

/* Replaces each plaintext fn::secret by its ciphertext, also where evaluation never looks. It fails
 * rather than leave one, so also for an fn::secret whose argument is not valid. */
int esc_seal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	     const struct esc_cipher *cipher, struct esc_str *ret, struct esc_err *err);

/* Replaces each ciphertext by its plaintext. A secret that is not UTF-8 stays sealed. */
int esc_unseal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	       const struct esc_cipher *cipher, struct esc_str *ret, struct esc_err *err);

/* Moves each sealed secret from one key to another. */
int esc_reseal(struct esc_arena *arena, struct esc_str name, struct esc_str text,
	       const struct esc_cipher *from, const struct esc_cipher *to, struct esc_str *ret,
	       struct esc_err *err);

/* Writes the state of each rotation that succeeded to its call, with secrets sealed. The text may
 * be newer than the one evaluated, if it still has rotators at those paths. */
int esc_write_back(struct esc_arena *arena, struct esc_str name, struct esc_str text,
		   const struct esc_cipher *cipher, const struct esc_result *result,
		   struct esc_str *ret, struct esc_err *err);

/* Checks that each state could be written back. Call it first, since a rotation cannot be
 * undone. */
int esc_write_back_rehearse(const struct esc_document *document, const struct esc_result *result,
			    struct esc_err *err);

/* The name of the rotator at the path of a site. Its `ptr` is NULL if there is none. */
struct esc_str esc_rotator_at(const struct esc_document *document, struct esc_str path);

struct esc_keeping {
	struct esc_str name;
	struct esc_str stored; /* the definition whose states are kept */
	const struct esc_cipher *cipher;
	struct esc_buf *warnings; /* gets each state overruled or dropped; may be NULL */
	bool warns_of_none;       /* warn also if the text has no state */
};

/* Gives each rotator of the text the state that it has in the stored one, if any. That is the
 * rotator with the same state, else in an equal item of a list, else at the same path. Text with
 * errors is left as it is. */
int esc_keep_states(struct esc_arena *arena, const struct esc_keeping *keeping,
		    struct esc_str *text, struct esc_err *err);
