/* The shapes of what a server reports. */
#include "core/api/rpc/shapes.h"

static void carry_effect(struct esc_coder *outer, const char *key, struct esc_applied *item) {
	static const char *const effects[] = {
		[ESC_KEPT] = "kept", [ESC_CREATED] = "created", [ESC_UPDATED] = "updated", NULL
	};
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CODER_SET(&coder, item->effect,
		      esc_carry_choice(&coder, "effect", item->effect, effects));
	ESC_CARRY_NUMBER(&coder, "revision", item->revision, UINT32_MAX);
	esc_carry_flag(&coder, "tag_moved", &item->tag_moved);
	esc_carry_bytes(&coder, "before", &item->before);
	esc_carry_bytes(&coder, "after", &item->after);
}

void esc_carry_effects(struct esc_coder *outer, const char *key,
		       const struct esc_application *application) {
	ESC_CODER_ROW(list, outer, key);
	for (size_t i = 0; i < application->count; i++)
		carry_effect(&list, key, &application->items[i]);
}

void esc_carry_referrer(struct esc_coder *outer, const char *key, struct esc_referrer *referrer) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_version(&coder, "version", &referrer->version);
	esc_carry_env(&coder, "name", &referrer->name);
	ESC_CARRY_NUMBER(&coder, "revision", referrer->revision, UINT32_MAX);
}

void esc_carry_rotated(struct esc_coder *outer, const char *key, struct esc_rotated *rotated) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_bytes(&coder, "path", &rotated->path);
	esc_carry_text(&coder, "failure", &rotated->failure);
}

static void carry_run(struct esc_coder *outer, const char *key, struct esc_schedule_run *run) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_text(&coder, "id", &run->id);
	esc_coder_require(&coder, run->id, "id", "is missing");
	ESC_CARRY_TIME(&coder, "time", run->time);
	ESC_CARRY_NUMBER(&coder, "revision", run->revision, UINT32_MAX);
	esc_carry_text(&coder, "failure", &run->failure);
}

void esc_carry_schedule(struct esc_coder *outer, const char *key, struct esc_schedule *schedule) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_text(&coder, "id", &schedule->id);
	if (!schedule->id)
		return;
	esc_carry_timing(&coder, "timing", &schedule->timing);
	esc_carry_mark(&coder, "set", &schedule->set);
	ESC_CARRY_TIME(&coder, "next", schedule->next);
	ESC_CARRY_LIST(&coder, "runs", schedule->runs, schedule->run_count, carry_run);
}

/* The maker's groups are the service's own business. */
void esc_carry_grant(struct esc_coder *outer, const char *key, struct esc_standing_grant *grant) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_id(&coder, "imported", &grant->grant.imported);
	esc_carry_id(&coder, "importer", &grant->grant.importer);
	esc_carry_env(&coder, "importer_name", &grant->grant.importer_name);
	esc_carry_mark(&coder, "made", &grant->grant.made);
	esc_carry_flag(&coder, "void", &grant->is_void);
}

/* Its subjects would tell of environments that are not the reader's. */
void esc_carry_event(struct esc_coder *outer, const char *key, struct esc_event *event) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_TIME(&coder, "time", event->time);
	ESC_CARRY_NUMBER(&coder, "count", event->count, UINT64_MAX);
	esc_carry_bytes(&coder, "kind", &event->kind);
	esc_carry_bytes(&coder, "outcome", &event->outcome);
	esc_carry_bytes(&coder, "host", &event->host);
	esc_carry_user(&coder, "user", &event->uid);
	esc_carry_group(&coder, "group", &event->gid);
	ESC_CARRY_NUMBER(&coder, "pid", event->pid, INT32_MAX);
	ESC_CARRY_NUMBER(&coder, "revision", event->revision, UINT32_MAX);
	esc_carry_bytes(&coder, "exe", &event->exe);
	esc_carry_bytes(&coder, "path", &event->path);
	esc_carry_bytes(&coder, "detail", &event->detail);
}

static void carry_public_key(struct esc_coder *outer, const char *key, struct esc_signing_key *it) {
	const char *roles[ESC_KEY_ROLE_COUNT + 1] = { 0 };
	for (enum esc_key_role role = 0; role < ESC_KEY_ROLE_COUNT; role++)
		roles[role] = esc_key_role_name(role);
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CODER_SET(&coder, it->role, esc_carry_choice(&coder, "role", it->role, roles));
	ESC_CARRY_TIME(&coder, "since", it->since);
	esc_carry_bytes(&coder, "der", &it->rsa.public_der);
}

static void carry_issuer(struct esc_coder *outer, const char *key, struct esc_issuer_keys *issuer) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_bytes(&coder, "url", &issuer->url);
	ESC_CARRY_LIST(&coder, "keys", issuer->keys, issuer->count, carry_public_key);
}

void esc_carry_issuers(struct esc_coder *outer, const char *key, struct esc_issuers *issuers) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_flag(&coder, "has_url", &issuers->has_url);
	carry_issuer(&coder, "v1", &issuers->of[ESC_ISSUER_V1]);
	carry_issuer(&coder, "v2", &issuers->of[ESC_ISSUER_V2]);
}

void esc_carry_token(struct esc_coder *outer, const char *key, struct esc_token *token) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_text(&coder, "name", &token->name);
	esc_carry_user(&coder, "user", &token->uid);
	ESC_CARRY_LIST(&coder, "groups", token->groups, token->group_count, esc_carry_group);
	esc_coder_require(&coder, token->name, "name", "is missing");
	esc_carry_mark(&coder, "issued", &token->issued);
	ESC_CARRY_TIME(&coder, "expires", token->expires);
}

/* "NAME" or "NAME/". */
static void carry_topic(struct esc_coder *coder, const char *key, struct esc_str *topic) {
	esc_carry_bytes(coder, key, topic);
	struct esc_str name = *topic;
	name.len -= name.len && name.ptr[name.len - 1] == '/';
	esc_coder_require(coder, esc_name_extend(&(struct esc_name){ 0 }, name, NULL) == 0, key,
			  "is not a valid name");
}

void esc_carry_news(struct esc_coder *outer, const char *key, struct esc_news *news) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_NUMBER(&coder, "position", news->position, UINT64_MAX);
	esc_coder_require(&coder, news->position, "position", "is missing");
	esc_carry_flag(&coder, "everything", &news->everything);
	ESC_CARRY_LIST(&coder, "names", news->names.items, news->names.count, carry_topic);
}
