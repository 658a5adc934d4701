/* The labels of env.h. */
#include "core/base/suggest.h"
#include "core/base/utf8.h"
#include "core/service/env/env.h"
#include "core/service/txn/transaction.h"

int esc_label_find(const struct esc_record *record, const char *name, struct esc_label **ret,
		   struct esc_err *err) {
	struct esc_suggestion near = { .typed = esc_str_of(name) };
	for (size_t i = 0; i < record->label_count; i++) {
		if (esc_str_eq(record->labels[i].name, near.typed)) {
			*ret = &record->labels[i];
			return 0;
		}
		esc_suggestion_offer(&near, record->labels[i].name);
	}
	return esc_fail(err, -ENOENT, "%s has no environment tag %s%s", record->name.text,
			ESC_QUOTE_TEXT(name), ESC_HINT(&near));
}

static int check_text(const char *text, const char *what, size_t longest, struct esc_err *err) {
	if (!text || (text[0] && esc_utf8_plain_length(esc_str_of(text)) <= longest))
		return 0;
	return esc_fail(err, -EINVAL,
			"the %s of an environment tag must be 1 to %zu printable characters", what,
			longest);
}

static int plan_label(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_label_args *edit = context;
	struct esc_record *record = transaction->record;
	struct esc_label *old = NULL, *target = NULL;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0 && edit->from)
		rc = esc_label_find(record, edit->from, &old, err);
	if (rc < 0)
		return rc;
	if (old && edit->expected && !esc_str_is(old->value, edit->expected))
		return esc_fail(err, -ESTALE,
				"the environment tag %s was changed after it was read",
				ESC_QUOTE(old->name));
	if (edit->to)
		(void)esc_label_find(record, edit->to, &target, &(struct esc_err){ 0 });
	if (target && (old ? old != target : edit->is_new))
		return esc_fail(err, -EEXIST,
				"%s has an environment tag %s already; remove it first",
				record->name.text, ESC_QUOTE_TEXT(edit->to));
	if (!old && !target && record->label_count == ESC_LABELS_MAX)
		return esc_fail(err, -E2BIG, "an environment may have %d tags; remove one first",
				ESC_LABELS_MAX);

	struct esc_str removed = old ? old->name : ESC_STR("");
	if (edit->to) {
		struct esc_label label = { .name = esc_str_of(edit->to),
					   .value = old && !edit->value ? old->value
									: esc_str_of(edit->value),
					   .set = transaction->stamp };
		if (old || target)
			*(old ? old : target) = label;
		else
			ESC_APPEND(transaction->arena, record->labels, record->label_count, label);
	} else if (old) {
		*old = record->labels[--record->label_count];
	}
	struct esc_str detail = edit->to ? esc_str_of(edit->to) : removed;
	esc_transaction_record(transaction, record, (struct esc_event){ .detail = detail });
	return 0;
}

static int change_label(struct esc_request *request, const struct esc_label_args *args) {
	if (args->to ? !args->from && !args->value : !args->from || args->value)
		return esc_fail(request->err, -EINVAL,
				"the request does not set, rename or remove an environment tag");
	int rc = check_text(args->to, "name", ESC_LABEL_NAME_MAX, request->err);
	if (rc == 0)
		rc = check_text(args->value, "value", ESC_LABEL_VALUE_MAX, request->err);
	return rc < 0 ? rc : esc_request_transact(request, &args->name, "label", plan_label, args);
}

static void code_args(struct esc_codec *codec, struct esc_label_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_text(codec, "from", &args->from);
	esc_code_text(codec, "to", &args->to);
	esc_code_text(codec, "value", &args->value);
	esc_code_flag(codec, "new", &args->is_new);
	esc_code_text(codec, "expected", &args->expected);
}

ESC_DEFINE_CHANGE(esc_label_op, "label", ESC_OP_ON_ENV, change_label, code_args);
