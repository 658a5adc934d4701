#include "tests/lang/report.h"

#include "core/lang/value/json.h"

/* Puts a comma before anything but the first entry of an array or an object. */
static void separate(struct esc_buf *out) {
	if (out->len && !esc_is_one_of(out->data[out->len - 1], "[{"))
		esc_buf_putc(out, ',');
}

static void write_key(struct esc_buf *out, const char *key, const char *opening) {
	separate(out);
	esc_buf_printf(out, "\"%s\":%s", key, opening);
}

static void extend_pointer(struct esc_buf *pointer, const struct esc_value *container,
			   size_t index) {
	if (container->kind == ESC_ARRAY) {
		esc_buf_printf(pointer, "/%zu", index);
		return;
	}
	struct esc_str key = container->members[index].key;
	esc_buf_putc(pointer, '/');
	for (size_t i = 0; i < key.len; i++) {
		if (esc_is_one_of(key.ptr[i], "~/"))
			esc_buf_puts(pointer, key.ptr[i] == '~' ? "~0" : "~1");
		else
			esc_buf_putc(pointer, key.ptr[i]);
	}
}

/* The JSON pointers of the leaves that are secret, or else unknown. */
static void write_leaves(struct esc_buf *out, struct esc_buf *pointer,
			 const struct esc_value *value, bool secrets, bool below_secret) {
	below_secret |= value->flags & ESC_SECRET;
	size_t count = esc_value_is_container(value) ? value->count : 0, len = pointer->len;
	if (!count && (secrets ? below_secret : value->kind == ESC_UNKNOWN)) {
		separate(out);
		esc_json_write_string(out, esc_buf_str(pointer));
	}
	for (size_t i = 0; i < count; i++) {
		extend_pointer(pointer, value, i);
		write_leaves(out, pointer, esc_value_child(value, i), secrets, below_secret);
		pointer->len = len;
	}
}

static void write_pointers(struct esc_buf *out, const struct esc_value *root, bool secrets) {
	ESC_BUF(pointer);
	write_key(out, secrets ? "secrets" : "unknowns", "[");
	write_leaves(out, &pointer, root, secrets, false);
	esc_buf_putc(out, ']');
}

static void write_diagnostics(struct esc_buf *out, const struct esc_diagnostics *list,
			      enum esc_severity severity) {
	write_key(out, severity == ESC_ERROR ? "errors" : "warnings", "[");
	for (size_t i = 0; i < list->count; i++) {
		const struct esc_diagnostic *diagnostic = &list->items[i];
		if (diagnostic->severity != severity)
			continue;
		separate(out);
		esc_buf_printf(out, "{\"line\":%u,\"file\":", diagnostic->place.begin.line);
		esc_json_write_string(out, diagnostic->place.source->name);
		write_key(out, "summary", "");
		esc_json_write_string(out, diagnostic->message);
		esc_buf_putc(out, '}');
	}
	esc_buf_putc(out, ']');
}

static void write_rotations(struct esc_buf *out, const struct esc_result *result) {
	static const char *const statuses[] = {
		[ESC_ROTATION_NOT_EVALUATED] = "not-evaluated",
		[ESC_ROTATION_SUCCEEDED] = "succeeded",
		[ESC_ROTATION_FAILED] = "failed",
	};
	write_key(out, "rotations", "[");
	for (size_t i = 0; i < result->rotation_count; i++) {
		const struct esc_rotation *rotation = &result->rotations[i];
		separate(out);
		esc_buf_printf(out, "{\"status\":\"%s\",\"path\":", statuses[rotation->status]);
		esc_json_write_string(out, rotation->path);
		if (rotation->state) {
			write_key(out, "state", "");
			esc_json_write(out, rotation->state, 0);
		}
		esc_buf_putc(out, '}');
	}
	esc_buf_putc(out, ']');
}

void report_result(struct esc_buf *out, const struct esc_result *result) {
	write_key(out, "values", "");
	esc_json_write(out, result->value, 0);
	write_pointers(out, result->value, true);
	write_pointers(out, result->value, false);
	write_diagnostics(out, &result->diagnostics, ESC_ERROR);
	write_diagnostics(out, &result->diagnostics, ESC_WARNING);
	write_rotations(out, result);

	ESC_BUF(text);
	esc_diagnostics_write(&text, &result->diagnostics, ESC_WARNING);
	write_key(out, "text", "");
	esc_json_write_string(out, esc_buf_str(&text));
}

void report_waits(struct esc_buf *out, const struct esc_value *root) {
	ESC_ARENA(arena);
	write_key(out, "waits", "{");
	for (size_t i = 0; i < root->count; i++) {
		struct esc_calls calls = { 0 };
		out->failed |= esc_value_pending_calls(root->members[i].value, &arena, &calls) < 0;
		separate(out);
		esc_json_write_string(out, root->members[i].key);
		esc_buf_puts(out, ":[");
		for (size_t j = 0; j < calls.count; j++) {
			separate(out);
			esc_json_write_string(out, calls.items[j]->provider);
		}
		esc_buf_putc(out, ']');
	}
	esc_buf_putc(out, '}');
}
