#pragma once

#include "core/lang/edit/seal.h"

/* The revisions that follow the earlier one. */
struct esc_later_revisions {
	struct esc_keeping latest; /* its `stored` is the latest revision's text */
	uint32_t between;          /* how many lie between the two */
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
