/* The shapes of what a client asks for. They refuse whatever the service takes for granted. */
#include "core/api/rpc/shapes.h"
#include "core/base/map.h"

enum {
	GROUPS_MAX = 1024
};

static void carry_step(struct esc_coder *outer, const char *key, struct esc_step *step) {
	ESC_CODER_GROUP(coder, outer, key);
	if (esc_coder_has(&coder, "key", step->key.ptr))
		esc_carry_bytes(&coder, "key", &step->key);
	else
		ESC_CARRY_NUMBER(&coder, "index", step->index, SIZE_MAX);
}

void esc_carry_wish(struct esc_coder *outer, const char *key, struct esc_wish *wish) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_LIST(&coder, "path", wish->path.steps, wish->path.count, carry_step);
	ESC_CARRY_TIME(&coder, "lifetime", wish->lifetime);
}

void esc_carry_definition(struct esc_coder *outer, const char *key,
			  struct esc_definition *definition) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_bytes(&coder, "label", &definition->label);
	ESC_CARRY_OPTIONAL(&coder, "base", definition->base, esc_carry_base);
	esc_carry_flag(&coder, "unless_unchanged", &definition->unless_unchanged);
	esc_carry_flag(&coder, "check_only", &definition->check_only);
	esc_carry_flag(&coder, "replaces_state", &definition->replaces_state);
	esc_carry_flag(&coder, "edited", &definition->is_edited);
	if (esc_coder_has(&coder, "foreign", definition->foreign))
		ESC_CARRY_NUMBER(&coder, "foreign", definition->foreign, ESC_FOREIGN_ALLOWED);
	/* Only the service can vouch that a text is a stored one. */
	if (esc_coder_has(&coder, "authorship", definition->authorship))
		ESC_CARRY_NUMBER(&coder, "authorship", definition->authorship, ESC_TEXT_ASSIGNED);
	esc_carry_bytes(&coder, "text", &definition->text);
}

static void carry_applied(struct esc_coder *outer, const char *key, struct esc_applied *item) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_env(&coder, "name", &item->name);
	esc_carry_bytes(&coder, "label", &item->label);
	esc_carry_bytes(&coder, "text", &item->text);
}

static void check_applied(struct esc_coder *coder, const char *key, struct esc_applied *items,
			  size_t count) {
	ESC_AUTO(esc_map_done) struct esc_map seen = { 0 };
	for (size_t i = 0; i < count; i++) {
		struct esc_name org = esc_name_ancestor(&items[i].name, ESC_ORG),
				first = esc_name_ancestor(&items[0].name, ESC_ORG);
		struct esc_str name = esc_str_of(items[i].name.text);
		esc_coder_require(coder, esc_name_eq(&org, &first), key, "are not in one org");
		esc_coder_require(coder, !esc_map_get(&seen, name), key, "have a name twice");
		coder->message->arena->exhausted |= esc_map_put(&seen, name, &items[i]) < 0;
	}
}

void esc_carry_application(struct esc_coder *outer, const char *key,
			   struct esc_application *application) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_text(&coder, "tag", &application->tag);
	esc_carry_flag(&coder, "dry_run", &application->dry_run);
	esc_carry_flag(&coder, "allow_plaintext", &application->allow_plaintext);
	esc_carry_flag(&coder, "allow_foreign", &application->allow_foreign);
	esc_carry_flag(&coder, "replaces_state", &application->replaces_state);
	ESC_CARRY_LIST(&coder, "items", application->items, application->count, carry_applied);
	if (esc_coder_reads(&coder))
		check_applied(&coder, "items", application->items, application->count);
}

void esc_carry_cloning(struct esc_coder *outer, const char *key, struct esc_cloning *cloning) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_env(&coder, "from", &cloning->from);
	esc_carry_env(&coder, "to", &cloning->to);
	esc_carry_flag(&coder, "history", &cloning->history);
	esc_carry_flag(&coder, "tags", &cloning->tags);
	esc_carry_flag(&coder, "labels", &cloning->labels);
	esc_carry_flag(&coder, "access", &cloning->access);
}

void esc_carry_label_edit(struct esc_coder *outer, const char *key, struct esc_label_edit *edit) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_text(&coder, "from", &edit->from);
	esc_carry_text(&coder, "to", &edit->to);
	esc_carry_text(&coder, "value", &edit->value);
	esc_coder_require(&coder, edit->from ? !edit->value : edit->to && edit->value, key,
			  "does not set, rename or remove one");
}

void esc_carry_retracting(struct esc_coder *outer, const char *key,
			  struct esc_retracting *retracting) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_env(&coder, "name", &retracting->ref.name);
	esc_carry_version(&coder, "version", &retracting->ref.version);
	esc_carry_flag(&coder, "all_before", &retracting->all_before);
	ESC_CARRY_OPTIONAL(&coder, "replacement", retracting->replacement, esc_carry_version);
	esc_carry_text(&coder, "reason", &retracting->reason);
}

void esc_carry_rotating(struct esc_coder *outer, const char *key, struct esc_rotating *rotating) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_env(&coder, "name", &rotating->name);
	ESC_CARRY_LIST(&coder, "paths", rotating->paths.items, rotating->paths.count,
		       esc_carry_bytes);
	esc_carry_flag(&coder, "revokes", &rotating->revokes);
}

void esc_carry_timing(struct esc_coder *outer, const char *key, struct esc_timing *timing) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_text(&coder, "cron", &timing->cron);
	if (!timing->cron)
		esc_carry_signed(&coder, "once", &timing->once);
}

void esc_carry_scheduling(struct esc_coder *outer, const char *key,
			  struct esc_scheduling *scheduling) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_env(&coder, "name", &scheduling->name);
	esc_carry_text(&coder, "id", &scheduling->id);
	ESC_CARRY_OPTIONAL(&coder, "timing", scheduling->timing, esc_carry_timing);
	esc_coder_require(&coder, scheduling->id || scheduling->timing, key,
			  "has neither an id nor a timing");
}

void esc_carry_token_wish(struct esc_coder *outer, const char *key, struct esc_token_wish *wish) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_text(&coder, "name", &wish->name);
	esc_coder_require(&coder, wish->name, "name", "is missing");
	ESC_CARRY_OPTIONAL(&coder, "user", wish->uid, esc_carry_user);
	ESC_CARRY_TIME(&coder, "lifetime", wish->lifetime);
	if (!esc_coder_has(&coder, "groups", wish->groups))
		return;
	gid_t *groups = (gid_t *)wish->groups;
	ESC_CARRY_LIST(&coder, "groups", groups, wish->group_count, esc_carry_group);
	esc_coder_require(&coder, groups && wish->group_count <= GROUPS_MAX, "groups",
			  "has too few items, or too many");
	ESC_CODER_SET(&coder, wish->groups, groups);
}
