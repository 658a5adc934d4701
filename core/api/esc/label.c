/* Labels, which the API calls environment tags. */
#include <stdlib.h>

#include "core/api/esc/handlers.h"
#include "core/api/esc/shape.h"

/* The token that ends a listing. `esc` would go on for ever after an empty one. */
#define NO_MORE "0"

static void write_label(struct esc_json_writer *out, const struct esc_label *label) {
	esc_out_open(out, NULL, '{');
	esc_out_str(out, "name", label->name);
	esc_out_str(out, "value", label->value);
	esc_shape_edited(out, label->set);
	esc_out_close(out, '}');
}

static int by_name(const void *a, const void *b) {
	return esc_str_cmp(((const struct esc_label *)a)->name,
			   ((const struct esc_label *)b)->name);
}

/* The name in hexadecimal, which keeps the order and is never NO_MORE. */
static struct esc_str token_of(const struct esc_label *label, struct esc_arena *arena) {
	char *text = esc_arena_chars(arena, 2 * label->name.len);
	if (text)
		esc_hex(label->name.ptr, label->name.len, text);
	return esc_str_of(text ? text : "");
}

int esc_api_list_labels(struct esc_api_call *call) {
	struct esc_str after = esc_api_query(call, "after"), next = ESC_STR(NO_MORE);
	uint32_t room = esc_api_page_size(call, "count", ESC_API_PAGE_MAX);
	struct esc_record record;
	int rc = esc_api_describe(call, &record);
	if (rc != 0)
		return rc;
	if (record.label_count)
		qsort(record.labels, record.label_count, sizeof(*record.labels), by_name);
	esc_out_open(call->reply, NULL, '{');
	esc_out_open(call->reply, "tags", '{');
	for (size_t i = 0; i < record.label_count && room; i++) {
		struct esc_str token = token_of(&record.labels[i], call->arena);
		if (esc_str_cmp(token, after) <= 0)
			continue;
		esc_out_key(call->reply, record.labels[i].name);
		write_label(call->reply, &record.labels[i]);
		if (--room == 0 && i + 1 < record.label_count)
			next = token;
	}
	esc_out_close(call->reply, '}');
	esc_out_str(call->reply, "nextToken", next);
	esc_out_close(call->reply, '}');
	return 0;
}

static int send_label(const struct esc_api_call *call, const char *name) {
	struct esc_record record;
	struct esc_label *label;
	int rc = esc_api_describe(call, &record);
	if (rc == 0)
		rc = esc_label_find(&record, name, &label, call->err);
	if (rc == 0)
		write_label(call->reply, label);
	return rc;
}

int esc_api_get_label(struct esc_api_call *call) {
	return send_label(call, call->item);
}

static int make_edit(const struct esc_api_call *call, struct esc_label_args *edit) {
	edit->name = call->ref.name;
	int rc = ESC_API_RUN(call, esc_label_op, edit, NULL);
	return rc == 0 && edit->to ? send_label(call, edit->to) : esc_api_no_content(call, rc);
}

int esc_api_create_label(struct esc_api_call *call) {
	const struct esc_value *body = esc_api_body(call);
	struct esc_label_args edit = { .to = esc_api_required_text(call, body, "name"),
				       .is_new = true };
	edit.value = esc_api_required_text(call, body, "value");
	return make_edit(call, &edit);
}

int esc_api_change_label(struct esc_api_call *call) {
	const struct esc_value *body = esc_api_body(call);
	const struct esc_value *old = esc_api_member(call, body, "currentTag", ESC_OBJECT);
	const struct esc_value *new = esc_api_member(call, body, "newTag", ESC_OBJECT);
	const char *name = esc_api_text(call, new, "name");
	struct esc_label_args edit = { .from = call->item, .to = name ? name : call->item };
	edit.value = esc_api_text(call, new, "value");
	edit.expected = esc_api_text(call, old, "value");
	return make_edit(call, &edit);
}

int esc_api_delete_label(struct esc_api_call *call) {
	return make_edit(call, &(struct esc_label_args){ .from = call->item });
}
