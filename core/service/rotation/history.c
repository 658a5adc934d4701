/* The history is stored with a line for each rotation, newest first: a JSON array of the id, the
 * user's name, the two times, the two revisions, and then a path and its failure, or null, for each
 * rotator. */
#include "core/service/rotation/history.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/model/user.h"

#define ITEM_NAME ESC_STR("rotation/history")

enum {
	ID,
	USER,
	STARTED,
	ENDED,
	BEFORE,
	AFTER,
	FIRST_ITEM
};

static void write_line(struct esc_buf *buf, const struct esc_rotation_record *record) {
	esc_buf_putc(buf, '[');
	esc_json_write_string(buf, record->id);
	esc_buf_putc(buf, ',');
	esc_json_write_string(buf, esc_str_of(esc_user_name(record->started.uid).text));
	esc_buf_printf(buf, ",%" PRId64 ",%" PRId64 ",%" PRIu32 ",%" PRIu32, record->started.time,
		       record->ended, record->before, record->after);
	for (size_t i = 0; i < record->count; i++) {
		esc_buf_putc(buf, ',');
		esc_json_write_string(buf, record->items[i].path);
		esc_buf_putc(buf, ',');
		if (record->items[i].failure)
			esc_json_write_string(buf, esc_str_of(record->items[i].failure));
		else
			esc_buf_puts(buf, "null");
	}
	esc_buf_puts(buf, "]\n");
}

void esc_rotation_history_add(struct esc_transaction *transaction,
			      const struct esc_rotation_record *record) {
	struct esc_metadata_item metadata;
	int rc = esc_transaction_metadata(transaction, transaction->record, ITEM_NAME, &metadata,
					  &(struct esc_err){ 0 });
	ESC_BUF(text);
	write_line(&text, record);
	if (rc != 0 || text.failed || text.len > ESC_METADATA_BYTES_MAX)
		return;
	struct esc_str line, rest = metadata.value;
	for (int kept = 1; kept < ESC_ROTATIONS_KEPT && esc_str_cut(rest, '\n', &line, &rest) &&
			   text.len + line.len < ESC_METADATA_BYTES_MAX;
	     kept++) {
		esc_buf_add(&text, line);
		esc_buf_putc(&text, '\n');
	}
	metadata.value = esc_buf_to_arena(&text, transaction->arena);
	esc_transaction_put_metadata(transaction, transaction->record, metadata);
}

static int64_t number_of(const struct esc_value *value, struct esc_arena *arena) {
	return strtoll(esc_arena_copy(arena, value->text).ptr, NULL, 10);
}

static bool read_line(struct esc_str line, bool shows_reasons, struct esc_arena *arena,
		      struct esc_rotation_record *ret) {
	const struct esc_value *list;
	if (esc_json_read(&(struct esc_value_builder){ .arena = arena }, line, &list,
			  &(struct esc_err){ 0 }) < 0 ||
	    list->kind != ESC_ARRAY || list->count < FIRST_ITEM || list->depth > 1)
		return false;
	const struct esc_value *const *at = list->items;
	ret->id = at[ID]->text;
	ret->started = (struct esc_author_stamp){ number_of(at[STARTED], arena),
						  esc_account_import(ESC_USER, at[USER]->text) };
	ret->ended = number_of(at[ENDED], arena);
	ret->before = (uint32_t)number_of(at[BEFORE], arena);
	ret->after = (uint32_t)number_of(at[AFTER], arena);
	for (size_t i = FIRST_ITEM; i + 1 < list->count; i += 2) {
		struct esc_rotated item = { at[i]->text };
		if (at[i + 1]->kind != ESC_NULL)
			item.failure =
				shows_reasons ? esc_arena_copy(arena, at[i + 1]->text).ptr : "";
		ESC_APPEND(arena, ret->items, ret->count, item);
	}
	return true;
}

static int list_rotations(struct esc_request *request, const struct esc_name *name,
			  struct esc_rotation_history *ret) {
	struct esc_service *service = request->service;
	const struct esc_caller *caller = request->caller;
	struct esc_arena *arena = request->arena;
	struct esc_err *err = request->err;
	ESC_HELD(held);
	int rc = esc_authz_find(service, caller, name, ESC_READ, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	struct esc_metadata_item metadata;
	rc = ESC_REPO_CALL(service, metadata, record, ITEM_NAME, arena, &metadata, err);
	if (rc != 0)
		return rc;
	/* A reason may tell of rotate-only inputs. */
	bool may_rotate = esc_policy_allows(&record->policy, caller, ESC_MAY_SAVE);
	for (struct esc_str line, rest = metadata.value; esc_str_cut(rest, '\n', &line, &rest);) {
		struct esc_rotation_record item = { .environment = record->id };
		if (!read_line(line, may_rotate, arena, &item))
			return esc_fail(err, -EIO, "the rotation history of %s is damaged",
					name->text);
		ESC_APPEND(arena, ret->items, ret->count, item);
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

ESC_DEFINE_LOCAL_OP(esc_rotations_op, "rotations", ESC_OP_ON_ENV, list_rotations);
