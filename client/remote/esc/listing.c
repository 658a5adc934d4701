/* Which environments there are, and which import one. */
#include <stdlib.h>

#include "client/remote/esc/ops.h"

struct names {
	struct esc_arena *arena;
	struct esc_name *items;
	size_t count;
};

/* A name that is not valid could be no directory, and no part of a request. It is left out. */
static int read_names(struct esc_rest_session *session, const struct esc_value *page, void *context,
		      struct esc_str *next) {
	struct names *names = context;
	if (page->kind != ESC_OBJECT)
		return esc_rest_malformed(session, "list of environments");
	const struct esc_value *list = esc_rest_collection(page, "environments", ESC_ARRAY);
	for (size_t i = 0; i < list->count; i++) {
		struct esc_name name = { 0 };
		if (esc_name_append(&name, esc_field_text(list->items[i], "organization"), NULL) ==
			    0 &&
		    esc_rest_name(list->items[i], &name))
			ESC_APPEND(names->arena, names->items, names->count, name);
	}
	*next = esc_field_text(page, "nextToken");
	return names->arena->exhausted ? esc_fail_memory(session->err) : 0;
}

/* Part by part, so a slash comes before every other character. */
static int in_order(const void *left, const void *right) {
	const char *a = ((const struct esc_name *)left)->text;
	const char *b = ((const struct esc_name *)right)->text;
	while (*a && *a == *b)
		a++, b++;
	return (*a == '/' ? 1 : *a) - (*b == '/' ? 1 : *b);
}

int esc_rest_list(struct esc_rest_session *session, const struct esc_none *args,
		  struct esc_env_list *result) {
	(void)args;
	struct names names = { .arena = session->request->arena };
	int rc =
		esc_rest_session_pages(session, "?", "continuationToken", NULL, read_names, &names);
	if (rc != 0)
		return rc;
	if (names.items)
		qsort(names.items, names.count, sizeof(*names.items), in_order);
	/* A name may be on two pages, if another was made meanwhile. */
	result->items = names.items;
	for (size_t i = 0; names.items && i < names.count; i++)
		if (!i || !esc_name_eq(&names.items[i], &names.items[i - 1]))
			names.items[result->count++] = names.items[i];
	return 0;
}

/* A project is there for as long as it holds an environment. */
static int find_project(struct esc_rest_session *session, const struct esc_name *project) {
	struct names names = { .arena = &session->scratch };
	session->name = esc_name_ancestor(project, ESC_ORG);
	int rc =
		esc_rest_session_pages(session, "?", "continuationToken", NULL, read_names, &names);
	for (size_t i = 0; rc == 0 && i < names.count; i++) {
		struct esc_name above = esc_name_ancestor(&names.items[i], ESC_PROJECT);
		if (esc_name_eq(&above, project))
			return 0;
	}
	return rc == 0 ? -ENOENT : rc;
}

int esc_rest_exists(struct esc_rest_session *session, const struct esc_name *name, bool *result) {
	const struct esc_value *ignored;
	const char *probe = name->level == ESC_ENV ? "/versions?before=0&count=1" : "?maxResults=1";
	int rc = name->level == ESC_PROJECT ? find_project(session, name)
					    : esc_rest_session_get(session, probe, &ignored);
	if (rc == -EACCES && name->level == ESC_ENV) {
		esc_err_clear(session->err);
		rc = esc_rest_latest(session, &(uint32_t){ 0 });
	}
	*result = rc == 0;
	if (rc != -ENOENT && rc != -EACCES)
		return rc;
	esc_err_clear(session->err);
	return 0;
}

struct importers {
	struct esc_arena *arena;
	struct esc_referrers list;
};

/* Stacks and other referrers that are not environments are left out. */
static void add_importers(struct importers *importers, const struct esc_name *imported,
			  const struct esc_member *pinned) {
	struct esc_version version;
	if (pinned->value->kind != ESC_ARRAY || esc_version_parse(pinned->key, &version, NULL) < 0)
		return;
	if (esc_version_is_latest(&version))
		version = (struct esc_version){ 0 };
	for (size_t i = 0; i < pinned->value->count; i++) {
		const struct esc_value *item = esc_field(pinned->value->items[i], "environment");
		struct esc_referrer referrer = { .version = version,
						 .name = esc_name_ancestor(imported, ESC_ORG),
						 .revision = esc_rest_number(item, "revision") };
		if (esc_rest_name(item, &referrer.name))
			ESC_APPEND(importers->arena, importers->list.items, importers->list.count,
				   referrer);
	}
}

static int read_importers(struct esc_rest_session *session, const struct esc_value *page,
			  void *context, struct esc_str *next) {
	struct importers *importers = context;
	const struct esc_value *by_version = esc_rest_collection(page, "referrers", ESC_OBJECT);
	for (size_t i = 0; i < by_version->count; i++)
		add_importers(importers, &session->name, &by_version->members[i]);
	*next = esc_field_text(page, "continuationToken");
	return importers->arena->exhausted ? esc_fail_memory(session->err) : 0;
}

int esc_rest_referrers(struct esc_rest_session *session, const struct esc_referrers_args *args,
		       struct esc_referrers *ret) {
	struct importers importers = { session->request->arena };
	const char *path = ESC_REST_SESSION_TEXT(session, "/referrers?count=500&allRevisions=%s",
						 args->all_revisions ? "true" : "false");
	int rc = esc_rest_session_pages(session, path, "continuationToken", NULL, read_importers,
					&importers);
	esc_referrers_sort(&importers.list);
	*ret = importers.list;
	return rc;
}
