/* How each type travels, in both directions. What is read is fit for use, or the message is flawed.
 */
#pragma once

#include "core/service/conn.h"
#include "core/service/txn/codec.h"

/* names.c */
void esc_code_name(struct esc_codec *codec, const char *key, struct esc_name *name);
/* A name that must be an environment's. */
void esc_code_env(struct esc_codec *codec, const char *key, struct esc_name *name);
void esc_code_version(struct esc_codec *codec, const char *key, struct esc_version *version);
void esc_code_id(struct esc_codec *codec, const char *key, struct esc_id *id);
void esc_code_user(struct esc_codec *codec, const char *key, uid_t *uid);
void esc_code_group(struct esc_codec *codec, const char *key, gid_t *gid);
void esc_code_author_stamp(struct esc_codec *outer, const char *key, struct esc_author_stamp *mark);
/* 0 or -errno. */
void esc_code_outcome(struct esc_codec *codec, const char *key, int *outcome);

/* records.c. The first two are halves of a record, which leave out its name and its key. */
void esc_code_outline(struct esc_codec *outer, const char *key, struct esc_record *record);
void esc_code_details(struct esc_codec *outer, const char *key, struct esc_record *record);
void esc_code_access_edit(struct esc_codec *outer, const char *key, struct esc_access_edit *edit);
/* All the revisions of a record. */
void esc_code_history(struct esc_codec *codec, const char *key, const struct esc_record *record,
		      struct esc_history *history);
void esc_code_base(struct esc_codec *outer, const char *key, struct esc_base *base);

/* orders.c: what a change is to do. Arenas and buffers are for the reader to fill in. */
void esc_code_open_options(struct esc_codec *outer, const char *key, struct esc_open_options *wish);
void esc_code_definition(struct esc_codec *outer, const char *key,
			 struct esc_definition *definition);
void esc_code_application(struct esc_codec *outer, const char *key,
			  struct esc_application *application);
void esc_code_cloning(struct esc_codec *outer, const char *key, struct esc_cloning *cloning);
void esc_code_label_edit(struct esc_codec *outer, const char *key, struct esc_label_edit *edit);
void esc_code_retracting(struct esc_codec *outer, const char *key,
			 struct esc_retracting *retracting);
void esc_code_rotating(struct esc_codec *outer, const char *key, struct esc_rotating *rotating);
void esc_code_timing(struct esc_codec *outer, const char *key, struct esc_timing *timing);
void esc_code_scheduling(struct esc_codec *outer, const char *key,
			 struct esc_scheduling *scheduling);
void esc_code_token_options(struct esc_codec *outer, const char *key,
			    struct esc_token_options *wish);

/* reports.c: what comes of an operation. */
/* The results of the items that the application has already. */
void esc_code_effects(struct esc_codec *outer, const char *key,
		      const struct esc_application *application);
void esc_code_referrer(struct esc_codec *outer, const char *key, struct esc_referrer *referrer);
void esc_code_rotated(struct esc_codec *outer, const char *key, struct esc_rotated *rotated);
void esc_code_schedule(struct esc_codec *outer, const char *key, struct esc_schedule *schedule);
void esc_code_grant(struct esc_codec *outer, const char *key, struct esc_standing_grant *grant);
void esc_code_event(struct esc_codec *outer, const char *key, struct esc_event *event);
void esc_code_issuers(struct esc_codec *outer, const char *key, struct esc_issuers *issuers);
void esc_code_token(struct esc_codec *outer, const char *key, struct esc_token *token);
void esc_code_changes(struct esc_codec *outer, const char *key, struct esc_changes *changes);

/* values.c: an evaluation's result, with what may be shown of it and nothing more. */
void esc_code_values(struct esc_codec *outer, const char *key, const struct esc_value **root);
