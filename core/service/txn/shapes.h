/* How the types that several operations share are written and read. Each function takes a codec,
 * the member's key and the value, as those of codec.h do. A value that was read is valid for its
 * type, or else the message has an error. Users and groups travel by name. */
#pragma once

#include "core/model/record.h"
#include "core/service/txn/codec.h"

/* An enum, as one of the words, which end with NULL. An absent member is the first. */
#define ESC_CODE_CHOICE(codec, key, field, words)                                                  \
	do {                                                                                       \
		if (esc_codec_has((codec), (key), true))                                           \
			ESC_CODEC_SET(codec, field,                                                \
				      esc_code_choice((codec), (key), (field), (words)));          \
	} while (0)

void esc_code_name(struct esc_codec *codec, const char *key, struct esc_name *name);
/* A name that must be an environment's. */
void esc_code_env(struct esc_codec *codec, const char *key, struct esc_name *name);
void esc_code_version(struct esc_codec *codec, const char *key, struct esc_version *version);
void esc_code_id(struct esc_codec *codec, const char *key, struct esc_id *id);
void esc_code_user(struct esc_codec *codec, const char *key, uid_t *uid);
void esc_code_group(struct esc_codec *codec, const char *key, gid_t *gid);
void esc_code_author_stamp(struct esc_codec *outer, const char *key,
			   struct esc_author_stamp *stamp);
void esc_code_acl_entry(struct esc_codec *outer, const char *key, struct esc_acl_entry *entry);
/* A policy without its owner and its group. */
void esc_code_permissions(struct esc_codec *outer, const char *key, struct esc_policy *policy);
/* An evaluation's result, with only what a consumer may see of it. It is in value_shape.c. */
void esc_code_values(struct esc_codec *outer, const char *key, const struct esc_value **root);

/* These code an operation's target as the members "name" and "version" of its arguments. */
void esc_code_target(struct esc_codec *codec, struct esc_name *name);
void esc_code_ref(struct esc_codec *codec, struct esc_ref *ref);

/* Two parts of the record of that name. The outline has its id, times, revisions and tags. The
 * details are its policies, labels and protection. Neither has its key. */
void esc_code_outline(struct esc_codec *outer, const struct esc_name *name,
		      struct esc_record *record);
void esc_code_details(struct esc_codec *outer, struct esc_record *record);
