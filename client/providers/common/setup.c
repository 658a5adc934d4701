#include "client/providers/common/setup.h"

#include <limits.h>

#include "core/base/limits.h"

bool esc_plugin_name_is_valid(struct esc_str name) {
	return esc_str_is_word(name, "-_.") && name.ptr[0] != '.' && name.len <= NAME_MAX;
}

static void read_timeout(const struct esc_node *node, struct esc_plugin_rule *rule,
			 struct esc_diagnostics *diagnostics) {
	if (node->kind != ESC_STRING || !esc_duration_parse(node->text, &rule->timeout) ||
	    !rule->timeout || rule->timeout > ESC_CALL_SECONDS_MAX * ESC_SECOND)
		esc_error(diagnostics, &node->place,
			  "timeout must be a duration above zero, and at most %ds",
			  ESC_CALL_SECONDS_MAX);
}

static struct esc_plugin_rule read_rule(const struct esc_node *entry,
					struct esc_diagnostics *diagnostics) {
	struct esc_plugin_rule rule = { .name = esc_arena_copy(diagnostics->arena,
							       entry->key->text) };
	static const char *const names[] = { "environments", "timeout" };
	const struct esc_node *nodes[ESC_COUNT(names)];
	esc_section_read(entry, names, ESC_COUNT(names), nodes, diagnostics);
	rule.is_limited = nodes[0] != NULL;
	rule.environments = esc_section_patterns(nodes[0], diagnostics);
	if (nodes[1])
		read_timeout(nodes[1], &rule, diagnostics);
	return rule;
}

void esc_plugins_read(const struct esc_node *node, struct esc_plugins *ret,
		      struct esc_diagnostics *diagnostics) {
	if (node->kind != ESC_OBJECT) {
		if (node->kind != ESC_NULL)
			esc_error(diagnostics, &node->place,
				  "plugins must be a mapping from names to their settings");
		return;
	}
	for (const struct esc_node *entry = node->first; entry; entry = entry->next) {
		const struct esc_node *key = entry->key;
		if (!esc_plugin_name_is_valid(key->text))
			esc_error(diagnostics, &key->place, "%s cannot be the name of a plug-in",
				  ESC_QUOTE(key->text));
		else if (esc_plugin_rule_of(ret, key->text).name.len)
			esc_error(diagnostics, &key->place, "%s is set twice",
				  ESC_QUOTE(key->text));
		else if (entry->kind != ESC_OBJECT)
			esc_error(diagnostics, &entry->place,
				  "a plug-in's settings must be a mapping of environments and "
				  "timeout");
		else
			ESC_APPEND(diagnostics->arena, ret->rules, ret->rule_count,
				   read_rule(entry, diagnostics));
	}
}

struct esc_plugin_rule esc_plugin_rule_of(const struct esc_plugins *plugins, struct esc_str name) {
	for (size_t i = 0; i < plugins->rule_count; i++)
		if (esc_str_eq(plugins->rules[i].name, name))
			return plugins->rules[i];
	return (struct esc_plugin_rule){ 0 };
}

/* Says which foreign environment behind the call is not listed. NULL if there is none. */
static const char *find_unlisted(const struct esc_invocation *call, struct esc_patterns listed,
				 const char *setting) {
	for (size_t i = 0; i < call->foreign.count; i++) {
		const struct esc_origin *origin = &call->foreign.items[i];
		if (origin->name.level != ESC_ENV)
			return "an unsaved definition gets it only from root or the store's owner";
		if (esc_patterns_match(listed, origin->name.text))
			continue;
		bool declares = esc_id_eq(&origin->id, &call->declarer.id);
		return esc_arena_printf(call->arena,
					"neither root nor the store's owner owns %s%s, and %s in "
					"config.yaml does not list it",
					origin->name.text,
					declares ? "" : ", which supplies an input", setting)
			.ptr;
	}
	return NULL;
}

int esc_plugin_check_allowed(const struct esc_invocation *call, const struct esc_plugin_rule *rule,
			     struct esc_err *err) {
	const struct esc_name *declarer = &call->declarer.name;
	if (rule->is_limited && !esc_patterns_match(rule->environments, declarer->text))
		return esc_fail(err, -EACCES, "config.yaml does not allow this plug-in in %s",
				declarer->level == ESC_ENV ? declarer->text
							   : "an unsaved definition");
	const char *setting =
		esc_arena_printf(call->arena, "plugins.%s.environments", call->name).ptr;
	const char *unlisted = find_unlisted(call, rule->environments, setting);
	return unlisted ? esc_fail(err, -EACCES, "this plug-in is not allowed: %s", unlisted) : 0;
}

const char *esc_loopback_deny_reason(const struct esc_invocation *call) {
	const struct esc_provider_setup *setup = call->setup;
	const char *unlisted = find_unlisted(call, setup->network.loopback, "network.loopback");
	return unlisted ? esc_arena_printf(call->arena, "loopback: %s", unlisted).ptr : NULL;
}
