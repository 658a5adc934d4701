/* Reads a revision that need not be the latest, with the current states of its rotators; see
 * core/lang/edit/live_states.h. Results live in the arena. Thread-safe. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/service/runtime/catalog.h"

int esc_revision_text(struct esc_revision revision, struct esc_arena *arena, struct esc_str *ret,
		      struct esc_err *err);
/* esc_take_live_states() for an earlier revision, which has this text. `next` is the text of a
 * revision that is about to be saved, or NULL. */
int esc_pinned_take_states(struct esc_revision revision, struct esc_str text,
			   const struct esc_cipher *cipher, const struct esc_str *next,
			   struct esc_arena *arena, const struct esc_document **document,
			   struct esc_err *err);
/* Names each tag whose rotators keep it from opening. `next` is the text of a revision that is
 * about to follow the record's latest, or NULL. */
void esc_pinned_warn_of_tags(struct esc_service *service, const struct esc_record *record,
			     const struct esc_str *next, struct esc_buf *warnings);
