/* The states of rotators in the text of a definition: writing new ones after a rotation, keeping
 * them across a save, and giving current ones to an earlier revision. Every other byte stays as it
 * was. Arguments are borrowed, and results live in the arena. The functions keep no state. */
#pragma once

#include "core/base/cipher.h"
#include "core/lang/parse/document.h"

/* Writes the state of each rotation that succeeded to its call, with secrets sealed. The text may
 * be newer than the one evaluated, if it still has rotators at those paths. */
int esc_write_states(struct esc_arena *arena, struct esc_str name, struct esc_str text,
		     const struct esc_cipher *cipher, const struct esc_rotation *rotations,
		     size_t count, struct esc_str *ret, struct esc_err *err);

/* Checks that each state could be written back. Call it first, since a rotation cannot be
 * undone. */
int esc_write_states_dry_run(const struct esc_document *document,
			     const struct esc_rotation *rotations, size_t count,
			     struct esc_err *err);

/* The name of the rotator at the path of a site. Its `ptr` is NULL if there is none. */
struct esc_str esc_rotator_at(const struct esc_document *document, struct esc_str path);

struct esc_keep_states_args {
	struct esc_str name;
	struct esc_str stored; /* the definition whose states are kept */
	const struct esc_cipher *cipher;
	struct esc_buf *warnings; /* gets each state overruled or dropped; may be NULL */
	bool warns_of_none;       /* warn also if the text has no state */
};

/* Gives each rotator of the text the state that it has in the stored one, if any. That is the
 * rotator with the same state, else in an equal item of a list, else at the same path. Text with
 * errors is left as it is. */
int esc_keep_states(struct esc_arena *arena, const struct esc_keep_states_args *keeping,
		    struct esc_str *text, struct esc_err *err);

/* The revisions that follow the earlier one. */
struct esc_later_revisions {
	struct esc_keep_states_args latest; /* its `stored` is the latest revision's text */
	uint32_t between;                   /* how many lie between the two */
	/* Gives the text of the one that is `age` revisions before the latest. */
	int (*read)(const void *context, uint32_t age, struct esc_arena *arena,
		    struct esc_str *ret);
	const void *context;
};

/* Gives the rotators of an earlier revision the states of the latest, since a rotation revokes the
 * credentials that earlier revisions hold. `document` was parsed from `text`, and is replaced if
 * need be. A rotator whose live state was made with other inputs becomes an error in it. */
int esc_take_live_states(struct esc_arena *arena, const struct esc_later_revisions *later,
			 struct esc_str text, const struct esc_document **document,
			 struct esc_err *err);
