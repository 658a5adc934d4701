/* How each type travels, in both directions. What is read is fit for use, or the message is flawed.
 */
#pragma once

#include "core/api/rpc/codec.h"
#include "core/service/desk.h"

/* names.c */
void esc_carry_name(struct esc_coder *coder, const char *key, struct esc_name *name);
/* A name that must be an environment's. */
void esc_carry_env(struct esc_coder *coder, const char *key, struct esc_name *name);
void esc_carry_version(struct esc_coder *coder, const char *key, struct esc_version *version);
void esc_carry_id(struct esc_coder *coder, const char *key, struct esc_id *id);
void esc_carry_user(struct esc_coder *coder, const char *key, uid_t *uid);
void esc_carry_group(struct esc_coder *coder, const char *key, gid_t *gid);
void esc_carry_mark(struct esc_coder *outer, const char *key, struct esc_mark *mark);
/* 0 or -errno. */
void esc_carry_outcome(struct esc_coder *coder, const char *key, int *outcome);

/* records.c. The first two are halves of a record, which leave out its name and its key. */
void esc_carry_outline(struct esc_coder *outer, const char *key, struct esc_record *record);
void esc_carry_details(struct esc_coder *outer, const char *key, struct esc_record *record);
void esc_carry_access_edit(struct esc_coder *outer, const char *key, struct esc_access_edit *edit);
/* All the revisions of a record. */
void esc_carry_history(struct esc_coder *coder, const char *key, const struct esc_record *record,
		       struct esc_history *history);
void esc_carry_base(struct esc_coder *outer, const char *key, struct esc_base *base);

/* orders.c: what a change is to do. Arenas and buffers are for the reader to fill in. */
void esc_carry_wish(struct esc_coder *outer, const char *key, struct esc_wish *wish);
void esc_carry_definition(struct esc_coder *outer, const char *key,
			  struct esc_definition *definition);
void esc_carry_application(struct esc_coder *outer, const char *key,
			   struct esc_application *application);
void esc_carry_cloning(struct esc_coder *outer, const char *key, struct esc_cloning *cloning);
void esc_carry_label_edit(struct esc_coder *outer, const char *key, struct esc_label_edit *edit);
void esc_carry_retracting(struct esc_coder *outer, const char *key,
			  struct esc_retracting *retracting);
void esc_carry_rotating(struct esc_coder *outer, const char *key, struct esc_rotating *rotating);
void esc_carry_timing(struct esc_coder *outer, const char *key, struct esc_timing *timing);
void esc_carry_scheduling(struct esc_coder *outer, const char *key,
			  struct esc_scheduling *scheduling);
void esc_carry_token_wish(struct esc_coder *outer, const char *key, struct esc_token_wish *wish);

/* reports.c: what comes of an operation. */
/* The results of the items that the application has already. */
void esc_carry_effects(struct esc_coder *outer, const char *key,
		       const struct esc_application *application);
void esc_carry_referrer(struct esc_coder *outer, const char *key, struct esc_referrer *referrer);
void esc_carry_rotated(struct esc_coder *outer, const char *key, struct esc_rotated *rotated);
void esc_carry_schedule(struct esc_coder *outer, const char *key, struct esc_schedule *schedule);
void esc_carry_grant(struct esc_coder *outer, const char *key, struct esc_standing_grant *grant);
void esc_carry_event(struct esc_coder *outer, const char *key, struct esc_event *event);
void esc_carry_issuers(struct esc_coder *outer, const char *key, struct esc_issuers *issuers);
void esc_carry_token(struct esc_coder *outer, const char *key, struct esc_token *token);
void esc_carry_news(struct esc_coder *outer, const char *key, struct esc_news *news);

/* values.c: an evaluation's result, with what may be shown of it and nothing more. */
void esc_carry_values(struct esc_coder *outer, const char *key, const struct esc_value **root);
