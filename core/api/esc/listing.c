/* The lists of environments: all of them, and those that import one. */
#include <stdlib.h>

#include "core/api/esc/handlers.h"
#include "core/api/esc/shape.h"

enum {
	ENVIRONMENTS_PAGE_MAX = 1000
};

static int by_name(const void *a, const void *b) {
	return strcmp(((const struct esc_name *)a)->text, ((const struct esc_name *)b)->text);
}

static int describe(struct esc_api_call *call, const struct esc_name *name,
		    struct esc_record *ret) {
	return ESC_API_RUN(call, esc_describe_op, &(struct esc_describe_args){ .name = *name },
			   ret);
}

static int write_environment(struct esc_api_call *call, const struct esc_name *name) {
	struct esc_record record;
	int rc = describe(call, name, &record);
	if (rc == -ENOENT || rc == -EACCES) { /* since it was listed */
		esc_err_clear(call->err);
		return 0;
	}
	if (rc != 0)
		return rc;
	esc_out_open(call->reply, NULL, '{');
	esc_out_text(call->reply, "organization", esc_name_ancestor(name, ESC_ORG).text);
	esc_shape_environment(call->reply, name);
	esc_shape_time(call->reply, "created", record.created, ESC_TIME_SECONDS);
	esc_shape_time(call->reply, "modified", record.modified, ESC_TIME_SECONDS);
	esc_out_close(call->reply, '}');
	return 0;
}

/* A page goes on after the name that is its token, so changes meanwhile shift nothing. */
int esc_api_list_environments(struct esc_api_call *call) {
	bool is_of_org = call->ref.name.level == ESC_ORG;
	struct esc_str org =
		is_of_org ? esc_str_of(call->ref.name.text) : esc_api_query(call, "organization");
	struct esc_str asked = esc_api_query(call, "organization");
	if (asked.len && !esc_str_eq(asked, org))
		esc_api_reject(call, "the path and the parameter organization name different orgs");
	struct esc_str after = esc_api_query(call, "continuationToken");
	uint32_t room = esc_api_page_size(call, "maxResults", ENVIRONMENTS_PAGE_MAX);
	struct esc_env_list list = { 0 };
	int rc = call->error;
	if (rc == 0 && is_of_org)
		rc = describe(call, &call->ref.name, &(struct esc_record){ 0 });
	if (rc == 0)
		rc = ESC_API_RUN(call, esc_list_op, NULL, &list);
	if (rc != 0)
		return rc;
	struct esc_name *names = list.items;
	size_t count = list.count;
	if (names)
		qsort(names, count, sizeof(*names), by_name);

	const char *last = NULL;
	bool has_more = false;
	esc_out_open_list(call->reply, "environments");
	for (size_t i = 0; rc == 0 && names && i < count && !has_more; i++) {
		if (esc_str_cmp(esc_str_of(names[i].text), after) <= 0 ||
		    (org.len && !esc_str_is(org, esc_name_ancestor(&names[i], ESC_ORG).text)))
			continue;
		has_more = room-- == 0;
		if (!has_more) {
			rc = write_environment(call, &names[i]);
			last = names[i].text;
		}
	}
	esc_out_close(call->reply, ']');
	if (has_more && last)
		esc_out_text(call->reply, "nextToken", last);
	esc_out_close(call->reply, '}');
	return rc;
}

/* Keeps the referrers whose pin names the same revision as the path does. */
static int keep_of_version(struct esc_api_call *call, struct esc_referrers *list) {
	struct esc_record record;
	uint32_t wanted = 0, pinned;
	int rc = esc_api_describe(call, &record);
	if (rc == 0)
		rc = esc_record_revision(&record, &call->ref.version, &wanted, call->err);
	size_t kept = 0;
	for (size_t i = 0; rc == 0 && i < list->count; i++)
		if (esc_record_revision(&record, &list->items[i].version, &pinned, NULL) == 0 &&
		    pinned == wanted)
			list->items[kept++] = list->items[i];
	list->count = kept;
	return rc;
}

static bool is_same_pin(const struct esc_referrer *a, const struct esc_referrer *b) {
	return a->version.number == b->version.number &&
	       strcmp(a->version.tag, b->version.tag) == 0;
}

static void write_referrers(struct esc_json_writer *out, const struct esc_referrer *items,
			    size_t count) {
	for (size_t i = 0; i < count; i++) {
		if (i == 0 || !is_same_pin(&items[i - 1], &items[i])) {
			ESC_BUF(version);
			esc_version_write(&version, &items[i].version);
			esc_out_key(out, esc_buf_str(&version));
			esc_out_open(out, NULL, '[');
		}
		esc_out_open(out, NULL, '{');
		esc_out_open(out, "environment", '{');
		esc_shape_environment(out, &items[i].name);
		esc_out_number(out, "revision", items[i].revision);
		esc_out_close(out, '}');
		esc_out_close(out, '}');
		if (i + 1 == count || !is_same_pin(&items[i], &items[i + 1]))
			esc_out_close(out, ']');
	}
}

int esc_api_list_referrers(struct esc_api_call *call) {
	size_t first = esc_api_query_number(call, "continuationToken");
	size_t end = first + esc_api_page_size(call, "count", ESC_API_PAGE_MAX);
	const struct esc_referrers_args args = { .name = call->ref.name,
						 .all_revisions =
							 esc_api_query_bool(call, "allRevisions") };
	struct esc_referrers list = { 0 };
	int rc = ESC_API_RUN(call, esc_referrers_op, &args, &list);
	if (rc == 0 && call->has_version)
		rc = keep_of_version(call, &list);
	if (rc != 0)
		return rc;
	esc_out_open(call->reply, NULL, '{');
	esc_out_open(call->reply, "referrers", '{');
	if (first < list.count)
		write_referrers(call->reply, list.items + first, ESC_MIN(end, list.count) - first);
	esc_out_close(call->reply, '}');
	if (end < list.count)
		esc_out_str(call->reply, "continuationToken",
			    esc_arena_printf(call->arena, "%zu", end));
	esc_out_close(call->reply, '}');
	return 0;
}
