/* The signatures of format 2: an HMAC over an item's key and value, as the last member of the
 * value's JSON. Chunks and metadata need none, since they are sealed for their keys, and the audit
 * log has signatures of its own. Results live in the arena, and any thread may call. */
#pragma once

#include "core/keys/key.h"
#include "core/store/store.h"

enum esc_signature {
	ESC_SIGNATURE_ABSENT,
	ESC_SIGNATURE_WRONG,
	ESC_SIGNATURE_GOOD,
};

/* Whether format 2 signs the item with this key. `meta` is left to meta.c. */
bool esc_signature_is_needed(struct esc_str key);
/* Whether a signature can be added to the value, which must be a JSON object. */
bool esc_signature_fits(struct esc_str value);
/* Replaces the value with a signed copy. A value that cannot take one is left, and stays
 * damaged. */
int esc_signature_add(const struct esc_key *signer, struct esc_str key, struct esc_str *value,
		      struct esc_arena *arena, struct esc_err *err);
/* Returns an esc_signature, or -errno. If it is good, the item's value is replaced with a copy that
 * lacks it. */
int esc_signature_take(const struct esc_key *signer, struct esc_item *item, struct esc_arena *arena,
		       struct esc_err *err);
