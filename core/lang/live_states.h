/* Gives the rotators of an earlier revision the states of the latest, since a rotation ends the
 * credentials that earlier revisions hold. */
#pragma once

#include "core/lang/seal.h"

/* `document` was parsed from `text`, and is replaced if need be; `latest` has the latest revision
 * as its stored text. A rotator whose state has changed, but whose inputs have too, becomes an
 * error in the document. */
int esc_take_live_states(struct esc_arena *arena, const struct esc_keeping *latest,
			 struct esc_str text, const struct esc_document **document,
			 struct esc_err *err);
