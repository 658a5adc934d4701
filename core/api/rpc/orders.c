/* The shapes of what a client asks for. They refuse whatever the service takes for granted. */
#include "core/api/rpc/shapes.h"
#include "core/base/map.h"

enum {
	GROUPS_MAX = 1024
};

static void code_step(struct esc_codec *outer, const char *key, struct esc_step *step) {
	ESC_CODEC_GROUP(codec, outer, key);
	if (esc_codec_has(&codec, "key", step->key.ptr))
		esc_code_bytes(&codec, "key", &step->key);
	else
		ESC_CODE_NUMBER(&codec, "index", step->index, SIZE_MAX);
}

void esc_code_open_options(struct esc_codec *outer, const char *key,
			   struct esc_open_options *wish) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_LIST(&codec, "path", wish->path.steps, wish->path.count, code_step);
	ESC_CODE_TIME(&codec, "lifetime", wish->lifetime);
}

void esc_code_definition(struct esc_codec *outer, const char *key,
			 struct esc_definition *definition) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_bytes(&codec, "label", &definition->label);
	ESC_CODE_OPTIONAL(&codec, "base", definition->base, esc_code_base);
	esc_code_flag(&codec, "unless_unchanged", &definition->unless_unchanged);
	esc_code_flag(&codec, "check_only", &definition->check_only);
	esc_code_flag(&codec, "replaces_state", &definition->replaces_state);
	esc_code_flag(&codec, "edited", &definition->is_edited);
	if (esc_codec_has(&codec, "foreign", definition->foreign))
		ESC_CODE_NUMBER(&codec, "foreign", definition->foreign, ESC_FOREIGN_ALLOWED);
	/* Only the service can vouch that a text is a stored one. */
	if (esc_codec_has(&codec, "authorship", definition->authorship))
		ESC_CODE_NUMBER(&codec, "authorship", definition->authorship, ESC_TEXT_ASSIGNED);
	esc_code_bytes(&codec, "text", &definition->text);
}

static void code_applied(struct esc_codec *outer, const char *key, struct esc_applied *item) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_env(&codec, "name", &item->name);
	esc_code_bytes(&codec, "label", &item->label);
	esc_code_bytes(&codec, "text", &item->text);
}

static void check_applied(struct esc_codec *codec, const char *key, struct esc_applied *items,
			  size_t count) {
	ESC_AUTO(esc_map_done) struct esc_map seen = { 0 };
	for (size_t i = 0; i < count; i++) {
		struct esc_name org = esc_name_ancestor(&items[i].name, ESC_ORG),
				first = esc_name_ancestor(&items[0].name, ESC_ORG);
		struct esc_str name = esc_str_of(items[i].name.text);
		esc_codec_require(codec, esc_name_eq(&org, &first), key, "are not in one org");
		esc_codec_require(codec, !esc_map_get(&seen, name), key, "have a name twice");
		codec->message->arena->exhausted |= esc_map_put(&seen, name, &items[i]) < 0;
	}
}

void esc_code_application(struct esc_codec *outer, const char *key,
			  struct esc_application *application) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "tag", &application->tag);
	esc_code_flag(&codec, "dry_run", &application->dry_run);
	esc_code_flag(&codec, "allow_plaintext", &application->allow_plaintext);
	esc_code_flag(&codec, "allow_foreign", &application->allow_foreign);
	esc_code_flag(&codec, "replaces_state", &application->replaces_state);
	ESC_CODE_LIST(&codec, "items", application->items, application->count, code_applied);
	if (esc_codec_reads(&codec))
		check_applied(&codec, "items", application->items, application->count);
}

void esc_code_cloning(struct esc_codec *outer, const char *key, struct esc_cloning *cloning) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_env(&codec, "from", &cloning->from);
	esc_code_env(&codec, "to", &cloning->to);
	esc_code_flag(&codec, "history", &cloning->history);
	esc_code_flag(&codec, "tags", &cloning->tags);
	esc_code_flag(&codec, "labels", &cloning->labels);
	esc_code_flag(&codec, "access", &cloning->access);
}

void esc_code_label_edit(struct esc_codec *outer, const char *key, struct esc_label_edit *edit) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "from", &edit->from);
	esc_code_text(&codec, "to", &edit->to);
	esc_code_text(&codec, "value", &edit->value);
	esc_codec_require(&codec, edit->from ? !edit->value : edit->to && edit->value, key,
			  "does not set, rename or remove one");
}

void esc_code_retracting(struct esc_codec *outer, const char *key,
			 struct esc_retracting *retracting) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_env(&codec, "name", &retracting->ref.name);
	esc_code_version(&codec, "version", &retracting->ref.version);
	esc_code_flag(&codec, "all_before", &retracting->all_before);
	ESC_CODE_OPTIONAL(&codec, "replacement", retracting->replacement, esc_code_version);
	esc_code_text(&codec, "reason", &retracting->reason);
}

void esc_code_rotating(struct esc_codec *outer, const char *key, struct esc_rotating *rotating) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_env(&codec, "name", &rotating->name);
	ESC_CODE_LIST(&codec, "paths", rotating->paths.items, rotating->paths.count,
		      esc_code_bytes);
	esc_code_flag(&codec, "revokes", &rotating->revokes);
}

void esc_code_timing(struct esc_codec *outer, const char *key, struct esc_timing *timing) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "cron", &timing->cron);
	if (!timing->cron)
		esc_code_signed(&codec, "once", &timing->once);
}

void esc_code_scheduling(struct esc_codec *outer, const char *key,
			 struct esc_scheduling *scheduling) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_env(&codec, "name", &scheduling->name);
	esc_code_text(&codec, "id", &scheduling->id);
	ESC_CODE_OPTIONAL(&codec, "timing", scheduling->timing, esc_code_timing);
	esc_codec_require(&codec, scheduling->id || scheduling->timing, key,
			  "has neither an id nor a timing");
}

void esc_code_token_options(struct esc_codec *outer, const char *key,
			    struct esc_token_options *wish) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "name", &wish->name);
	esc_codec_require(&codec, wish->name, "name", "is missing");
	ESC_CODE_OPTIONAL(&codec, "user", wish->uid, esc_code_user);
	ESC_CODE_TIME(&codec, "lifetime", wish->lifetime);
	if (!esc_codec_has(&codec, "groups", wish->groups))
		return;
	gid_t *groups = (gid_t *)wish->groups;
	ESC_CODE_LIST(&codec, "groups", groups, wish->group_count, esc_code_group);
	esc_codec_require(&codec, groups && wish->group_count <= GROUPS_MAX, "groups",
			  "has too few items, or too many");
	ESC_CODEC_SET(&codec, wish->groups, groups);
}
