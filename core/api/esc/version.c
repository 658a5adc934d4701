/* Revisions and their tags. */

#include "core/api/esc/handlers.h"
#include "core/api/esc/shape.h"

struct versions {
	struct esc_record record;
	struct esc_history history;
	struct esc_tag *tags; /* by name, with `latest` */
	size_t tag_count;
};

static int read_versions(const struct esc_api_call *call, struct versions *ret) {
	struct esc_history_result read;
	int rc = ESC_API_RUN(call, esc_history_op, &call->ref.name, &read);
	if (rc != 0)
		return rc;
	*ret = (struct versions){ .record = read.record, .history = read.history };
	return esc_record_all_tags(&ret->record, ret->history, call->arena, &ret->tags,
				   &ret->tag_count, call->err);
}

static void write_retraction(struct esc_json_writer *out, const struct esc_retraction *retraction) {
	esc_out_open(out, "retracted", '{');
	esc_out_number(out, "replacement", retraction->replacement);
	esc_shape_time(out, "at", retraction->made.time, ESC_TIME_RFC_3339);
	esc_shape_user(out, "by", retraction->made.uid);
	if (retraction->reason.len)
		esc_out_str(out, "reason", retraction->reason);
	esc_out_close(out, '}');
}

static void write_revision(const struct esc_api_call *call, const struct versions *versions,
			   const struct esc_revision_info *saved) {
	struct esc_json_writer *out = call->reply;
	esc_out_open(out, NULL, '{');
	esc_out_number(out, "number", saved->revision);
	esc_shape_time(out, "created", saved->made.time, ESC_TIME_RFC_3339);
	esc_shape_user(out, "creator", saved->made.uid);
	esc_out_open(out, "tags", '[');
	for (size_t i = 0; i < versions->tag_count; i++)
		if (versions->tags[i].revision == saved->revision)
			esc_out_str(out, NULL, versions->tags[i].name);
	esc_out_close(out, ']');
	const struct esc_retraction *retraction =
		esc_record_retraction(&versions->record, saved->revision);
	/* The Go SDK does not know the member, and would refuse the whole list. */
	if (retraction && !esc_api_is_sdk(call, "go", NULL))
		write_retraction(out, retraction);
	esc_out_close(out, '}');
}

int esc_api_list_revisions(struct esc_api_call *call) {
	uint32_t before = esc_api_query_number(call, "before");
	uint32_t room = esc_api_page_size(call, "count", ESC_API_PAGE_MAX);
	struct versions versions;
	int rc = read_versions(call, &versions);
	if (rc != 0)
		return rc;
	uint32_t number = versions.record.latest;
	if (before)
		number = ESC_MIN(number, before - 1);
	esc_out_open(call->reply, NULL, '[');
	for (; number && room; number--, room--)
		write_revision(call, &versions, &versions.history.items[number - 1]);
	esc_out_close(call->reply, ']');
	return 0;
}

int esc_api_retract(struct esc_api_call *call) {
	const struct esc_value *body = esc_api_body(call);
	struct esc_version replacement = { esc_api_number(call, body, "replacement") };
	struct esc_retract_args args = { .ref = call->ref,
					 .replacement = replacement.number ? &replacement : NULL,
					 .reason = esc_api_text(call, body, "reason") };
	return esc_api_no_content(call, ESC_API_RUN(call, esc_retract_op, &args, NULL));
}

static void write_tag(struct esc_json_writer *out, const struct esc_tag *tag) {
	esc_out_open(out, NULL, '{');
	esc_out_str(out, "name", tag->name);
	esc_out_number(out, "revision", tag->revision);
	esc_shape_edited(out, tag->moved);
	esc_out_close(out, '}');
}

int esc_api_list_tags(struct esc_api_call *call) {
	struct esc_str after = esc_api_query(call, "after"), next = ESC_STR("");
	uint32_t room = esc_api_page_size(call, "count", ESC_API_PAGE_MAX), only = 0;
	struct versions versions;
	int rc = read_versions(call, &versions);
	if (rc == 0 && call->has_version)
		rc = esc_record_revision(&versions.record, &call->ref.version, &only, call->err);
	if (rc != 0)
		return rc;
	esc_out_open_list(call->reply, "tags");
	for (size_t i = 0; i < versions.tag_count && !next.len; i++) {
		const struct esc_tag *tag = &versions.tags[i];
		if (esc_str_cmp(tag->name, after) <= 0 || (only && tag->revision != only))
			continue;
		if (room-- == 0) {
			next = after;
		} else {
			write_tag(call->reply, tag);
			after = tag->name;
		}
	}
	esc_out_close(call->reply, ']');
	esc_out_str(call->reply, "nextToken", next);
	esc_out_close(call->reply, '}');
	return 0;
}

int esc_api_get_tag(struct esc_api_call *call) {
	struct versions versions;
	int rc = read_versions(call, &versions);
	if (rc != 0)
		return rc;
	ESC_BUF(name);
	esc_version_write(&name, &call->ref.version);
	const struct esc_tag *tag =
		esc_tag_among(versions.tags, versions.tag_count, esc_buf_str(&name));
	if (!tag)
		return esc_fail(call->err, -ENOENT, "%s has no tag %s", call->ref.name.text,
				ESC_QUOTE(esc_buf_str(&name)));
	write_tag(call->reply, tag);
	return 0;
}

/* With no revision, the target is the latest. */
static int point_tag(struct esc_api_call *call, const struct esc_value *body, bool is_new) {
	const struct esc_tag_args args = { .ref = call->ref,
					   .target.number = esc_api_number(call, body, "revision"),
					   .must_exist = !is_new,
					   .must_be_new = is_new };
	return esc_api_no_content(call, ESC_API_RUN(call, esc_tag_op, &args, NULL));
}

int esc_api_create_tag(struct esc_api_call *call) {
	const struct esc_value *body = esc_api_body(call);
	const char *name = esc_api_required_text(call, body, "name");
	if (!call->error)
		call->error = esc_version_parse(esc_str_of(name), &call->ref.version, call->err);
	return point_tag(call, body, true);
}

int esc_api_move_tag(struct esc_api_call *call) {
	return point_tag(call, esc_api_body(call), false);
}

int esc_api_delete_tag(struct esc_api_call *call) {
	return esc_api_no_content(call, ESC_API_RUN(call, esc_untag_op, &call->ref, NULL));
}
