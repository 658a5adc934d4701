#include "core/service/env/version.h"

#include <inttypes.h>

#include "core/base/utf8.h"
#include "core/service/env/txn_helpers.h"

/* The limit on the list of tags in a message. */
enum {
	TAG_LIST_BYTES_MAX = 600
};

static void record_tag(struct esc_transaction *transaction, struct esc_tag tag) {
	const struct esc_record *record = transaction->record;
	struct esc_str path =
		esc_arena_printf(transaction->arena, "%s/@%s", record->name.text, tag.name.ptr);
	esc_transaction_record(transaction, record,
			       (struct esc_event){ .path = path, .revision = tag.revision });
}

static int plan_tag(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_tag_args *args = context;
	const struct esc_version *name = &args->ref.version;
	struct esc_record *record = transaction->record;
	struct esc_tag tag = { .name = esc_str_of(name->tag), .moved = transaction->stamp };
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0 && args->must_be_new &&
	    esc_record_revision(record, name, &tag.revision, NULL) == 0)
		return esc_fail(err, -EEXIST, "%s has the tag %s already; move it instead",
				record->name.text, ESC_QUOTE_TEXT(name->tag));
	if (rc == 0 && args->must_exist)
		rc = esc_record_revision(record, name, &tag.revision, err);
	if (rc == 0)
		rc = esc_record_readable(record, &args->target, &tag.revision, err);
	if (rc < 0)
		return rc;
	esc_transaction_set_tag(transaction, record, tag);
	record_tag(transaction, tag);
	return 0;
}

static int plan_untag(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_version *name = context;
	struct esc_record *record = transaction->record;
	struct esc_tag tag = { .name = esc_str_of(name->tag), .moved = transaction->stamp };
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_record_revision(record, name, &tag.revision, err);
	if (rc < 0)
		return rc;
	esc_transaction_add(
		transaction,
		(struct esc_action){ .kind = ESC_DO_UNTAG, .record = record, .tag = tag });
	record_tag(transaction, tag);
	return 0;
}

static int check_tag_name(const struct esc_ref *ref, bool must_be_new, struct esc_err *err) {
	if (!ref->version.tag[0])
		return esc_fail(err, -EINVAL,
				"please specify a name for the tagged version, as in REF@stable");
	if (esc_version_is_latest(&ref->version))
		return esc_fail(err, must_be_new ? -EEXIST : -EPERM,
				"the tag \"" ESC_LATEST
				"\" always names the newest revision, and cannot be moved or "
				"removed; use another, or roll back");
	return 0;
}

static int set_tag(struct esc_request *request, const struct esc_tag_args *args) {
	int rc = check_tag_name(&args->ref, args->must_be_new, request->err);
	return rc < 0 ? rc : esc_request_transact(request, &args->ref.name, "tag", plan_tag, args);
}

static void code_tag(struct esc_codec *codec, struct esc_tag_args *args) {
	esc_code_ref(codec, &args->ref);
	esc_code_version(codec, "target", &args->target);
	esc_code_flag(codec, "must_exist", &args->must_exist);
	esc_code_flag(codec, "must_be_new", &args->must_be_new);
}

ESC_DEFINE_CHANGE(esc_tag_op, "tag", ESC_OP_ON_ENV, set_tag, code_tag);

static int untag(struct esc_request *request, const struct esc_ref *ref) {
	int rc = check_tag_name(ref, false, request->err);
	return rc < 0 ? rc
		      : esc_request_transact(request, &ref->name, "untag", plan_untag,
					     &ref->version);
}

ESC_DEFINE_CHANGE(esc_untag_op, "untag", ESC_OP_ON_ENV, untag, esc_code_ref);

static int choose_range(const struct esc_record *record, const struct esc_retract_args *args,
			struct esc_retraction *ret, struct esc_err *err) {
	uint32_t revision;
	int rc = (args->all_before ? esc_record_revision : esc_record_readable)(
		record, &args->ref.version, &revision, err);
	if (rc != 0)
		return rc;
	ret->first = args->all_before ? 1 : revision;
	ret->last = revision - args->all_before;
	if (ret->last == record->latest)
		return esc_fail(err, -EINVAL,
				"cannot retract the `latest` revision; save another first");
	return 0;
}

static int choose_replacement(const struct esc_record *record, const struct esc_version *wanted,
			      struct esc_retraction *retraction, struct esc_err *err) {
	uint32_t *ret = &retraction->replacement;
	if (wanted) {
		int rc = esc_record_readable(record, wanted, ret, err);
		if (rc == 0 && retraction->first <= *ret && *ret <= retraction->last)
			return esc_fail(err, -EINVAL,
					"revision %" PRIu32
					" is being retracted; choose another replacement",
					*ret);
		return rc;
	}
	for (*ret = retraction->first - 1; *ret > 0; --*ret)
		if (!esc_record_retraction(record, *ret))
			return 0;
	for (*ret = retraction->last + 1; esc_record_retraction(record, *ret);)
		++*ret;
	return 0;
}

int esc_retraction_check_tags(const struct esc_record *record, const struct esc_retract_args *args,
			      struct esc_err *err) {
	if (record->has_damaged_tag)
		return esc_record_require(record, ESC_PART_TAGS, err);
	struct esc_retraction range;
	if (args->replacement || choose_range(record, args, &range, &(struct esc_err){ 0 }) != 0)
		return 0;
	ESC_BUF(names);
	size_t count = 0;
	for (size_t i = 0; i < record->tag_count; i++) {
		const struct esc_tag *tag = &record->tags[i];
		if (tag->revision < range.first || tag->revision > range.last)
			continue;
		if (names.len < TAG_LIST_BYTES_MAX)
			esc_buf_printf(&names, "%s@%.*s (revision %" PRIu32 ")", count ? ", " : "",
				       (int)tag->name.len, tag->name.ptr, tag->revision);
		else if (esc_buf_str(&names).ptr[names.len - 1] == ')')
			esc_buf_puts(&names, " and more");
		count++;
	}
	if (!count)
		return 0;
	return esc_fail(
		err, -EINVAL,
		"nothing was retracted, since that would move the %s %.*s; say where to with "
		"--replace-with @VERSION, or move or remove %s first",
		count > 1 ? "tags" : "tag", (int)names.len, esc_buf_str(&names).ptr,
		count > 1 ? "them" : "it");
}

static int plan_retract(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_retract_args *args = context;
	struct esc_record *record = transaction->record;
	struct esc_retraction it = { .reason = esc_str_of(args->reason ? args->reason : ""),
				     .made = transaction->stamp };
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = choose_range(record, args, &it, err);
	if (rc == 0)
		rc = esc_retraction_check_tags(record, args, err);
	if (rc == 0)
		rc = choose_replacement(record, args->replacement, &it, err);
	if (rc < 0 || it.last < it.first)
		return rc;

	ESC_APPEND(transaction->arena, record->retractions, record->retraction_count, it);
	/* Only these: a migration may have left tags on other revisions that are retracted. */
	for (size_t i = 0; i < record->tag_count; i++)
		if (it.first <= record->tags[i].revision && record->tags[i].revision <= it.last)
			esc_transaction_set_tag(transaction, record,
						(struct esc_tag){ .name = record->tags[i].name,
								  .revision = it.replacement,
								  .moved = transaction->stamp });
	struct esc_str detail = esc_arena_printf(
		transaction->arena, "%" PRIu32 " to %" PRIu32 ", replaced with %" PRIu32, it.first,
		it.last, it.replacement);
	esc_transaction_record(transaction, record,
			       (struct esc_event){ .revision = it.last, .detail = detail });
	return 0;
}

static int retract(struct esc_request *request, const struct esc_retract_args *args) {
	if (args->reason && esc_utf8_plain_length(esc_str_of(args->reason)) > ESC_REASON_MAX)
		return esc_fail(request->err, -EINVAL,
				"the reason must be one line of up to %d printable characters",
				ESC_REASON_MAX);
	return esc_request_transact(request, &args->ref.name, "retract", plan_retract, args);
}

static void code_retract(struct esc_codec *codec, struct esc_retract_args *args) {
	esc_code_ref(codec, &args->ref);
	esc_code_flag(codec, "all_before", &args->all_before);
	ESC_CODE_OPTIONAL(codec, "replacement", args->replacement, esc_code_version);
	esc_code_text(codec, "reason", &args->reason);
}

ESC_DEFINE_CHANGE(esc_retract_op, "retract", ESC_OP_ON_ENV, retract, code_retract);
