/* escfs status. */
#include <jansson.h>
#include <stdlib.h>

#include "client/cli/common/io.h"
#include "client/cli/print/print.h"
#include "fs/daemon/mountpoint.h"

static const struct esc_flag_spec output_flag = { .name = "output",
						  .value = "FORMAT",
						  .help = "text (the default), json or prometheus",
						  .choices = "text|json|prometheus" };

static const char *text_at(const json_t *object, const char *key) {
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

static long long number_at(const json_t *object, const char *key) {
	return json_integer_value(json_object_get(object, key));
}

static struct esc_str seconds_at(const json_t *lease, const char *key, struct esc_arena *arena) {
	return json_is_integer(json_object_get(lease, key))
		       ? esc_arena_printf(arena, "%llds", ESC_MAX(number_at(lease, key), 0))
		       : ESC_STR("-");
}

static void write_leases(struct esc_buf *buf, const json_t *leases, struct esc_arena *arena) {
	struct esc_table table = { .arena = arena,
				   .columns = { { "ENVIRONMENT" },
						{ "PROVIDER" },
						{ "STATE" },
						{ "RENEWS IN", true },
						{ "EXPIRES IN", true } } };
	for (size_t i = 0; i < json_array_size(leases); i++) {
		const json_t *lease = json_array_get(leases, i);
		esc_table_add(&table, esc_str_of(text_at(lease, "environment")));
		esc_table_add(&table, esc_str_of(text_at(lease, "provider")));
		esc_table_add(&table, esc_str_of(text_at(lease, "state")));
		esc_table_add(&table, seconds_at(lease, "renews_in", arena));
		esc_table_add(&table, seconds_at(lease, "expires_in", arena));
	}
	esc_table_write(buf, &table);
}

static void write_numbers(struct esc_buf *buf, json_t *object) {
	const char *key;
	const json_t *value;
	json_object_foreach (object, key, value) {
		if (!json_is_integer(value))
			continue;
		for (const char *at = key; *at; at++)
			esc_buf_putc(buf, *(*at == '_' ? " " : at));
		esc_buf_printf(buf, ": %lld\n", (long long)json_integer_value(value));
	}
}

static void write_text(struct esc_buf *buf, json_t *status, struct esc_arena *arena) {
	const json_t *problems = json_object_get(status, "problems");
	esc_buf_printf(buf, "health: %s\n", text_at(status, "health"));
	for (size_t i = 0; i < json_array_size(problems); i++)
		esc_buf_printf(buf, "problem: %s\n",
			       json_string_value(json_array_get(problems, i)));
	if (*text_at(status, "notice"))
		esc_buf_printf(buf, "notice: %s\n", text_at(status, "notice"));
	if (*text_at(status, "version"))
		esc_buf_printf(buf, "version: %s\n", text_at(status, "version"));
	write_numbers(buf, status);
	write_numbers(buf, json_object_get(status, "counters"));
	write_leases(buf, json_object_get(status, "leases"), arena);
}

static void write_json(struct esc_buf *buf, json_t *status, struct esc_arena *arena) {
	(void)arena;
	char *text = json_dumps(status, JSON_INDENT(2));
	buf->failed |= !text;
	esc_buf_printf(buf, "%s\n", text ? text : "");
	free(text);
}

static void write_metric(struct esc_buf *buf, const json_t *status, const char *name,
			 bool is_counter, long long value) {
	const char *suffix = is_counter ? "_total" : "";
	esc_buf_printf(buf, "# TYPE escfs_%s%s %s\nescfs_%s%s{mountpoint=\"", name, suffix,
		       is_counter ? "counter" : "gauge", name, suffix);
	for (const char *at = text_at(status, "mountpoint"); *at; at++) {
		if (esc_is_one_of(*at, "\\\"\n"))
			esc_buf_putc(buf, '\\');
		esc_buf_putc(buf, *(*at == '\n' ? "n" : at));
	}
	esc_buf_printf(buf, "\"} %lld\n", value);
}

static void write_prometheus(struct esc_buf *buf, json_t *status, struct esc_arena *arena) {
	(void)arena;
	const char *health = text_at(status, "health"), *key;
	const json_t *value;
	write_metric(buf, status, "up", false, strcmp(health, "down") != 0);
	write_metric(buf, status, "healthy", false, strcmp(health, "ok") == 0);
	write_metric(buf, status, "uptime_seconds", false, number_at(status, "uptime_seconds"));
	write_metric(buf, status, "waiting_requests", false, number_at(status, "waiting_requests"));
	write_metric(buf, status, "shared_bytes", false, number_at(status, "shared_bytes"));
	write_metric(buf, status, "leases", false, number_at(status, "lease_count"));
	json_object_foreach (json_object_get(status, "counters"), key, value)
		write_metric(buf, status, key, true, json_integer_value(value));
}

static const struct form {
	const char *name;
	void (*write)(struct esc_buf *buf, json_t *status, struct esc_arena *arena);
} forms[] = { { "text", write_text }, { "json", write_json }, { "prometheus", write_prometheus } };

static int show_status(struct esc_cli *cli, struct esc_err *err) {
	const char *name = esc_cli_value(cli, &output_flag, "text");
	const struct form *form = forms;
	while (strcmp(form->name, name) != 0)
		if (++form == forms + ESC_COUNT(forms))
			return esc_fail(err, ESC_USAGE,
					"unknown output format %s; use text, json or prometheus",
					ESC_QUOTE_TEXT(name));
	char path[PATH_MAX];
	struct esc_str text;
	int rc = esc_mountpoint_status(cli->operands[0], path, &cli->arena, &text, err);
	if (rc != 0)
		return rc;
	json_auto_t *status = json_loadb(text.ptr, text.len, 0, NULL);
	if (!status)
		return esc_fail(err, -EPROTO, "the mount's answer cannot be read");
	json_object_set_new(status, "mountpoint", json_string(path));
	cli->status = strcmp(text_at(status, "health"), "ok") != 0;
	ESC_BUF(output);
	form->write(&output, status, &cli->arena);
	return esc_print_buf(&output, err);
}

const struct esc_command esc_status_commands[] = {
	{ .words = "status",
	  .operands = "DIR",
	  .summary = "Show a mount's health, leases and counters",
	  .run = show_status,
	  .flags = { &output_flag } },
	{ 0 },
};
