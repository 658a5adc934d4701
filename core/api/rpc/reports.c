/* The shapes of what a server reports. */
#include "core/api/rpc/shapes.h"

static void code_effect(struct esc_codec *outer, const char *key, struct esc_applied *item) {
	static const char *const effects[] = {
		[ESC_KEPT] = "kept", [ESC_CREATED] = "created", [ESC_UPDATED] = "updated", NULL
	};
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODEC_SET(&codec, item->effect,
		      esc_code_choice(&codec, "effect", item->effect, effects));
	ESC_CODE_NUMBER(&codec, "revision", item->revision, UINT32_MAX);
	esc_code_flag(&codec, "tag_moved", &item->tag_moved);
	esc_code_bytes(&codec, "before", &item->before);
	esc_code_bytes(&codec, "after", &item->after);
}

void esc_code_effects(struct esc_codec *outer, const char *key,
		      const struct esc_application *application) {
	ESC_CODEC_ROW(list, outer, key);
	for (size_t i = 0; i < application->count; i++)
		code_effect(&list, key, &application->items[i]);
}

void esc_code_referrer(struct esc_codec *outer, const char *key, struct esc_referrer *referrer) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_version(&codec, "version", &referrer->version);
	esc_code_env(&codec, "name", &referrer->name);
	ESC_CODE_NUMBER(&codec, "revision", referrer->revision, UINT32_MAX);
}

void esc_code_rotated(struct esc_codec *outer, const char *key, struct esc_rotated *rotated) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_bytes(&codec, "path", &rotated->path);
	esc_code_text(&codec, "failure", &rotated->failure);
}

static void code_run(struct esc_codec *outer, const char *key, struct esc_schedule_run *run) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "id", &run->id);
	esc_codec_require(&codec, run->id, "id", "is missing");
	ESC_CODE_TIME(&codec, "time", run->time);
	ESC_CODE_NUMBER(&codec, "revision", run->revision, UINT32_MAX);
	esc_code_text(&codec, "failure", &run->failure);
}

void esc_code_schedule(struct esc_codec *outer, const char *key, struct esc_schedule *schedule) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "id", &schedule->id);
	if (!schedule->id)
		return;
	esc_code_timing(&codec, "timing", &schedule->timing);
	esc_code_author_stamp(&codec, "set", &schedule->set);
	ESC_CODE_TIME(&codec, "next", schedule->next);
	ESC_CODE_LIST(&codec, "runs", schedule->runs, schedule->run_count, code_run);
}

/* The maker's groups are the service's own business. */
void esc_code_grant(struct esc_codec *outer, const char *key, struct esc_standing_grant *grant) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_id(&codec, "imported", &grant->grant.imported);
	esc_code_id(&codec, "importer", &grant->grant.importer);
	esc_code_env(&codec, "importer_name", &grant->grant.importer_name);
	esc_code_author_stamp(&codec, "made", &grant->grant.made);
	esc_code_flag(&codec, "void", &grant->is_void);
}

/* Its subjects would tell of environments that are not the reader's. */
void esc_code_event(struct esc_codec *outer, const char *key, struct esc_event *event) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_TIME(&codec, "time", event->time);
	ESC_CODE_NUMBER(&codec, "count", event->count, UINT64_MAX);
	esc_code_bytes(&codec, "kind", &event->kind);
	esc_code_bytes(&codec, "outcome", &event->outcome);
	esc_code_bytes(&codec, "host", &event->host);
	esc_code_user(&codec, "user", &event->uid);
	esc_code_group(&codec, "group", &event->gid);
	ESC_CODE_NUMBER(&codec, "pid", event->pid, INT32_MAX);
	ESC_CODE_NUMBER(&codec, "revision", event->revision, UINT32_MAX);
	esc_code_bytes(&codec, "exe", &event->exe);
	esc_code_bytes(&codec, "address", &event->address);
	esc_code_bytes(&codec, "token", &event->token);
	esc_code_bytes(&codec, "path", &event->path);
	esc_code_bytes(&codec, "detail", &event->detail);
}

static void code_public_key(struct esc_codec *outer, const char *key, struct esc_signing_key *it) {
	const char *roles[ESC_KEY_ROLE_COUNT + 1] = { 0 };
	for (enum esc_key_role role = 0; role < ESC_KEY_ROLE_COUNT; role++)
		roles[role] = esc_key_role_name(role);
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODEC_SET(&codec, it->role, esc_code_choice(&codec, "role", it->role, roles));
	ESC_CODE_TIME(&codec, "since", it->since);
	esc_code_bytes(&codec, "der", &it->rsa.public_der);
}

static void code_issuer(struct esc_codec *outer, const char *key, struct esc_issuer_keys *issuer) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_bytes(&codec, "url", &issuer->url);
	ESC_CODE_LIST(&codec, "keys", issuer->keys, issuer->count, code_public_key);
}

void esc_code_issuers(struct esc_codec *outer, const char *key, struct esc_issuers *issuers) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_flag(&codec, "has_url", &issuers->has_url);
	code_issuer(&codec, "v1", &issuers->of[ESC_ISSUER_V1]);
	code_issuer(&codec, "v2", &issuers->of[ESC_ISSUER_V2]);
}

void esc_code_token(struct esc_codec *outer, const char *key, struct esc_token *token) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "name", &token->name);
	esc_code_user(&codec, "user", &token->uid);
	ESC_CODE_LIST(&codec, "groups", token->groups, token->group_count, esc_code_group);
	esc_codec_require(&codec, token->name, "name", "is missing");
	esc_code_author_stamp(&codec, "issued", &token->issued);
	ESC_CODE_TIME(&codec, "expires", token->expires);
}

/* "NAME" or "NAME/". */
static void code_topic(struct esc_codec *codec, const char *key, struct esc_str *topic) {
	esc_code_bytes(codec, key, topic);
	struct esc_str name = *topic;
	name.len -= name.len && name.ptr[name.len - 1] == '/';
	esc_codec_require(codec, esc_name_extend(&(struct esc_name){ 0 }, name, NULL) == 0, key,
			  "is not a valid name");
}

void esc_code_changes(struct esc_codec *outer, const char *key, struct esc_changes *changes) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_NUMBER(&codec, "position", changes->position, UINT64_MAX);
	esc_codec_require(&codec, changes->position, "position", "is missing");
	esc_code_flag(&codec, "everything", &changes->everything);
	ESC_CODE_LIST(&codec, "names", changes->names.items, changes->names.count, code_topic);
}
