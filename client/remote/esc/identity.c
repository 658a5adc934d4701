/* Which environment a name stands for, and which revision a version. A token's scopes may close the
 * routes below /versions, so each function has a fallback that avoids them. */
#include "client/remote/esc/ops.h"
#include "core/base/digest.h"

int esc_rest_revision_of(struct esc_rest_session *session, const struct esc_http_reply *reply,
			 uint32_t *ret) {
	bool is_valid = esc_str_to_u32(esc_http_reply_header(reply, "Pulumi-ESC-Revision"), ret);
	return is_valid && *ret ? 0 : esc_rest_malformed(session, "revision number");
}

int esc_rest_latest(struct esc_rest_session *session, uint32_t *ret) {
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &(struct esc_rest_request){ 0 }, &response);
	return rc != 0 ? rc : esc_rest_revision_of(session, &response.reply, ret);
}

bool esc_rest_is_latest(struct esc_rest_session *session, const struct esc_version *version) {
	struct esc_err ignored = { 0 };
	ESC_REST_SESSION(quiet, session->endpoint, session->name, &ignored, session->deadline);
	uint32_t latest = 0;
	return version->number && esc_rest_latest(&quiet, &latest) == 0 &&
	       latest == version->number;
}

int esc_rest_resolve(struct esc_rest_session *session, const struct esc_version *version,
		     uint32_t *ret) {
	*ret = version->number;
	if (*ret)
		return 0;
	struct esc_rest_request rest_request = {
		.path = ESC_REST_SESSION_TEXT(session, "/versions/tags/%s",
					      version->tag[0] ? version->tag : ESC_LATEST),
		.wants_json = true,
		.missing = esc_rest_session_no_version(session, version),
	};
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
	if (rc == -EACCES && esc_version_is_latest(version)) {
		esc_err_clear(session->err);
		return esc_rest_latest(session, ret);
	}
	if (rc != 0)
		return rc;
	*ret = esc_rest_number(response.json, "revision");
	return *ret ? 0 : esc_rest_malformed(session, "revision");
}

int esc_rest_first_revision(struct esc_rest_session *session, struct esc_revision_info *ret) {
	const struct esc_value *page;
	*ret = (struct esc_revision_info){ 0 };
	int rc = esc_rest_session_get(session, "/versions?before=2&count=1", &page);
	if (rc == -EACCES) {
		esc_err_clear(session->err);
		return 0;
	}
	if (rc != 0)
		return rc;
	if (page->kind != ESC_ARRAY ||
	    (page->count && esc_rest_number(page->items[0], "number") != 1))
		return esc_rest_malformed(session, "first revision");
	if (page->count)
		*ret = (struct esc_revision_info){
			.revision = 1, .made = { esc_rest_time(page->items[0], "created") }
		};
	return 0;
}

/* This formula must not change: a mount's local permissions are stored under this id. */
static struct esc_id id_by_creation(const struct esc_name *name, int64_t created) {
	struct esc_digest digest = esc_digest_of(esc_str_of(name->text));
	struct esc_id id;
	memcpy(id.bytes, digest.bytes, sizeof(id.bytes) - sizeof(created));
	for (size_t i = 1; i <= sizeof(created); i++)
		id.bytes[sizeof(id.bytes) - i] =
			(unsigned char)((uint64_t)created >> (8 * (i - 1)));
	return id;
}

struct search {
	struct esc_name name;
	struct esc_str identity; /* its name, id and creation time in the listing, once found */
};

static int search_page(struct esc_rest_session *session, const struct esc_value *page,
		       void *context, struct esc_str *next) {
	struct search *search = context;
	const struct esc_value *list = esc_rest_collection(page, "environments", ESC_ARRAY);
	for (size_t i = 0; i < list->count; i++) {
		const struct esc_value *item = list->items[i];
		struct esc_name name = session->name;
		if (!esc_rest_name(item, &name) || !esc_name_eq(&name, &search->name))
			continue;
		struct esc_str id = esc_rest_line(&session->scratch, item, "id"),
			       created = esc_rest_line(&session->scratch, item, "created");
		/* By its name alone, it would inherit the permissions of a deleted namesake. */
		if (id.len || created.len)
			search->identity = esc_arena_printf(&session->scratch, "%s %s %s",
							    name.text, id.ptr, created.ptr);
		return session->scratch.exhausted ? esc_fail_memory(session->err) : 0;
	}
	*next = esc_field_text(page, "nextToken");
	return 0;
}

static int id_by_listing(const struct esc_rest_session *session, struct esc_id *ret) {
	ESC_REST_SESSION(org, session->endpoint, esc_name_ancestor(&session->name, ESC_ORG),
			 session->err, session->deadline);
	struct search search = { session->name };
	int rc = esc_rest_session_pages(&org, "?", "continuationToken", NULL, search_page, &search);
	if (rc != 0)
		return rc;
	if (!search.identity.len)
		return esc_fail(session->err, -EACCES, "%s lists neither %s nor its first revision",
				session->endpoint->address, session->name.text);
	memcpy(ret->bytes, esc_digest_of(search.identity).bytes, sizeof(ret->bytes));
	return 0;
}

/* An escfs has the ETag "ID-REVISION", with the id that its RPC gives. A mount stores its local
 * permissions and grants under that id, so they hold whichever protocol is in use. */
static int id_by_etag(struct esc_rest_session *session, struct esc_id *ret) {
	struct esc_rest_response response;
	int rc = esc_rest_send(
		session, &(struct esc_rest_request){ .method = "HEAD", .is_idempotent = true },
		&response);
	if (rc != 0)
		return rc;
	struct esc_str rest, id;
	esc_str_cut(esc_http_reply_header(&response.reply, "ETag"), '"', &id, &rest);
	esc_str_cut(rest, '-', &id, &rest);
	return esc_id_parse(esc_arena_copy(&session->scratch, id).ptr, ret)
		       ? 0
		       : esc_rest_malformed(session, "ETag");
}

int esc_rest_id_from(struct esc_rest_session *session, struct esc_revision_info first,
		     struct esc_id *ret) {
	if (session->endpoint->is_escfs)
		return id_by_etag(session, ret);
	if (first.revision != 1)
		return id_by_listing(session, ret);
	*ret = id_by_creation(&session->name, first.made.time);
	return 0;
}

int esc_rest_identify(struct esc_rest_session *session, struct esc_id *ret) {
	struct esc_revision_info first = { 0 };
	int rc = session->endpoint->is_escfs ? 0 : esc_rest_first_revision(session, &first);
	if (rc == 0)
		rc = esc_rest_id_from(session, first, ret);
	if (rc != -EACCES)
		return rc;
	esc_err_clear(session->err);
	*ret = (struct esc_id){ 0 };
	return 0;
}
