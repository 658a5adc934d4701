#include "client/providers/plugin/plugin.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sysexits.h>

#include "client/providers/common/setup.h"
#include "core/format/format.h"
#include "core/lang/value/json.h"
#include "core/lang/value/number.h"

#define TTL_SECONDS_MAX (100 * 365.0 * 24 * 3600) /* so that an expiry cannot overflow */

static const char *path_of(const struct esc_provider_setup *setup, struct esc_str name,
			   struct esc_arena *arena) {
	return esc_arena_printf(arena, "%s/%.*s", setup->plugins.folder, (int)name.len, name.ptr)
		.ptr;
}

static struct esc_str request_of(const struct esc_invocation *call) {
	ESC_BUF(json);
	esc_buf_puts(&json, "{\"inputs\":");
	esc_json_write(&json, call->inputs, 0);
	esc_buf_puts(&json, ",\"context\":");
	esc_json_write(&json, call->context ? call->context : &esc_empty_object, 0);
	if (call->provider->rotate) {
		esc_buf_puts(&json, ",\"state\":");
		esc_json_write(&json, call->state ? call->state : &esc_null, 0);
	}
	esc_buf_puts(&json, "}\n");
	return esc_buf_to_arena(&json, call->arena);
}

static bool is_outage(const struct esc_exit *exit) {
	return WEXITSTATUS(exit->status) != EX_NOPERM;
}

/* Runs the plug-in and takes the value from its reply. */
static int run_plugin(struct esc_invocation *call, const struct esc_value **ret_reply,
		      struct esc_err *err) {
	const struct esc_provider_setup *setup = call->setup;
	struct esc_str name = esc_str_of(call->name), output;
	struct esc_plugin_rule rule = esc_plugin_rule_of(&setup->plugins, name);
	int rc = esc_plugin_check_allowed(call, &rule, err);
	if (rc == 0)
		rc = esc_refuse_binary(call->inputs, (struct esc_path){ 0 }, err);
	if (rc == 0 && call->state)
		rc = esc_refuse_binary(call->state, (struct esc_path){ 0 }, err);
	if (rc < 0)
		return rc;
	struct esc_process process = {
		.arguments = (const char *[]){ path_of(setup, name, call->arena), NULL },
		.variables = (const char *[]){ ESC_PROCESS_VARIABLES, NULL },
		.input = request_of(call),
		.deadline = call->deadline,
	};
	if (rule.timeout)
		process.deadline.at = esc_clock_monotonic() + rule.timeout;
	rc = esc_tool_run(call, &(struct esc_tool){ .process = process, .is_outage = is_outage },
			  &output, err);
	if (rc < 0)
		return rc;
	rc = esc_json_read(ESC_BUILDER(call->arena), output, ret_reply, err);
	if (rc < 0)
		return esc_fail(err, rc, "the plug-in's reply is not JSON");
	const struct esc_value *secret = esc_value_member(*ret_reply, ESC_STR("secret"));
	call->value = esc_value_member(*ret_reply, ESC_STR("value"));
	if (!call->value)
		return esc_fail(err, -EBADMSG,
				"the plug-in's reply must be an object with a \"value\"");
	if (!secret || secret->kind != ESC_BOOL || esc_value_is_true(secret))
		call->value =
			esc_make_copy(ESC_BUILDER(call->arena, .flags = ESC_SECRET), call->value);
	return 0;
}

static int open_plugin(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_value *reply;
	int rc = run_plugin(call, &reply, err);
	if (rc < 0)
		return rc;
	const struct esc_value *secret = esc_value_member(reply, ESC_STR("secret"));
	const struct esc_value *ttl = esc_value_member(reply, ESC_STR("ttl"));
	/* A misspelt "ttl" would have a credential served after its end. */
	if (reply->count > 1U + (secret != NULL) + (ttl != NULL))
		return esc_fail(
			err, -EBADMSG,
			"the plug-in's reply may hold only \"value\", \"secret\" and \"ttl\"");
	if (secret && secret->kind != ESC_BOOL)
		return esc_fail(err, -EBADMSG, "the plug-in's \"secret\" must be true or false");
	if (!ttl)
		return 0;
	if (ttl->kind != ESC_NUMBER || esc_number_compare(ttl->text, ESC_STR("0")) < 0)
		return esc_fail(err, -EBADMSG,
				"the plug-in's \"ttl\" must be a number of seconds, 0 or more");
	double seconds = strtod(esc_arena_copy(call->arena, ttl->text).ptr, NULL);
	if (seconds > 0)
		call->expires = esc_clock_wall() +
				(int64_t)(ESC_MIN(seconds, TTL_SECONDS_MAX) * ESC_SECOND);
	else
		call->reuse = ESC_REUSE_NEVER;
	return 0;
}

/* The credential has changed by now, so the rest of the reply is not checked: failing would lose
 * it. */
static int rotate_plugin(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_value *reply;
	int rc = run_plugin(call, &reply, err);
	if (rc == 0 && call->value->kind != ESC_OBJECT)
		return esc_fail(err, -EBADMSG, "the \"value\" of a rotator must be an object");
	return rc;
}

static const struct esc_provider any_provider = { .name = "plug-in",
						  .open = open_plugin,
						  .takes_context = true };
static const struct esc_provider any_rotator = { .name = "plug-in",
						 .rotate = rotate_plugin,
						 .takes_context = true };

/* Any file of that name counts, even one that cannot be run, so that the call can say what is
 * wrong. */
const struct esc_provider *esc_plugin_find(const void *setup, struct esc_str name, bool rotator) {
	const struct esc_provider_setup *settings = setup;
	if (!settings->plugins.folder || !esc_plugin_name_is_valid(name))
		return NULL;
	ESC_ARENA(arena);
	struct stat status;
	if (lstat(path_of(settings, name, &arena), &status) < 0)
		return NULL;
	return rotator ? &any_rotator : &any_provider;
}
