/* Follows the keys of a path into a revision's values, calling only the providers that they need.
 */
#include "core/format/variables.h"
#include "core/service/eval/partial_eval.h"
#include "core/service/tree/walk.h"

/* The lookups on the way to one file share a session, however short its lease. */
#define PEEK_TIME ESC_SECOND

struct cursor {
	const struct esc_walk *walk;
	struct esc_str keys;
	struct esc_cached *layer; /* held */
	/* As that layer has it; NULL if it has none, or cannot tell. */
	const struct esc_value *value;
};

/* The tree is the same for everyone, so its leases are the shared ones. */
static const struct esc_lease_request last_known = { .is_shared = true };

static void cursor_done(struct cursor *cursor) {
	esc_cached_release(&cursor->layer);
}

static const struct esc_snapshot *snapshot_of(const struct cursor *cursor) {
	return cursor->layer->content;
}

static const struct esc_value *shape_of(const struct esc_value *value) {
	return value->kind == ESC_UNKNOWN && value->unknown->outline ? value->unknown->outline
								     : value;
}

/* What keeps a directory's names unknown, or NULL. */
static const struct esc_value *hides_names(const struct esc_value *directory) {
	const struct esc_value *shape = shape_of(directory);
	return shape->kind == ESC_UNKNOWN ? shape : shape->rest;
}

static const struct esc_value *hides_variables(const struct esc_value *root) {
	for (int is_file = 0; is_file <= 1; is_file++) {
		const struct esc_value *section =
			esc_value_member(root, esc_str_of(esc_variable_section(is_file)));
		if (section && section->flags & ESC_HOLDS_CALL)
			return section;
	}
	return NULL;
}

static const struct esc_value *hides(const struct esc_value *value, enum esc_need need) {
	enum esc_file_type type = esc_file_type_of(value);
	if (!value || !(value->flags & ESC_HOLDS_CALL))
		return NULL;
	if (need == ESC_NEED_VARIABLES)
		return hides_variables(value);
	if (type == ESC_UNDECIDED || need == ESC_NEED_ALL)
		return value;
	if (type == ESC_REGULAR)
		return need == ESC_NEED_TYPE ? NULL : value;
	return need == ESC_NEED_NAMES ? hides_names(value) : NULL;
}

/* Finds the value in the present layer. Returns what must be known first, or NULL. */
static const struct esc_value *follow(struct cursor *cursor, enum esc_need need) {
	const struct esc_value *value = snapshot_of(cursor)->root;
	cursor->value = NULL;
	enum esc_depth depth = ESC_TOP_LEVEL;
	for (struct esc_str rest = cursor->keys, part; rest.len; depth = ESC_NESTED) {
		esc_str_cut(rest, '/', &part, &rest);
		enum esc_file_type type = esc_file_type_of(value);
		if (type == ESC_NO_FILE || type == ESC_REGULAR)
			return NULL;
		const struct esc_value *shape = shape_of(value);
		const struct esc_value *child =
			shape->kind == ESC_UNKNOWN ? NULL : esc_filename_find(shape, part, depth);
		if (!child)
			return hides_names(value);
		value = child;
	}
	cursor->value = value;
	return hides(value, need);
}

/* After a failure the cursor is at the last layer that was good. */
static int reach(struct cursor *cursor, enum esc_need need,
		 const struct esc_lease_request *lease_request) {
	const struct esc_walk *walk = cursor->walk;
	const struct esc_eval_args args = { .revision = esc_walk_revision(walk),
					    .blocking = walk->search->blocking,
					    .lease_request = lease_request };
	for (const struct esc_value *waiting; (waiting = follow(cursor, need));) {
		if (lease_request->caller && walk->is_shut_out)
			return -EACCES;
		struct esc_cached *above = NULL;
		int rc = esc_partial_eval_above(&args, cursor->layer, waiting, &above, walk->err);
		if (rc != 0)
			return rc;
		if (!((const struct esc_snapshot *)above->content)->root) {
			esc_cached_release(&above);
			return lease_request->caller ? -EBADMSG : ESC_UNRESOLVED;
		}
		esc_cached_release(&cursor->layer);
		cursor->layer = above;
	}
	return 0;
}

static void start_over(struct cursor *cursor) {
	struct esc_cached *bottom = esc_cached_hold(esc_partial_eval_bottom(cursor->layer));
	esc_cached_release(&cursor->layer);
	cursor->layer = bottom;
}

static bool is_there(const struct cursor *cursor) {
	enum esc_file_type type = esc_file_type_of(cursor->value);
	return type == ESC_REGULAR || type == ESC_DIRECTORY;
}

/* A file that a provider's last result has is taken to be there still: its open will tell. But one
 * that the result lacks may have come since. Returns 1 if the need is not met, but the type is
 * known. */
static int peek(struct cursor *cursor, enum esc_need need) {
	const struct esc_lease_request *lease_request = &cursor->walk->search->lease_request;
	int rc = reach(cursor, need, &last_known);
	if (rc != 0 && rc != ESC_UNRESOLVED)
		return rc;
	if (is_there(cursor))
		return rc == ESC_UNRESOLVED;
	if (!lease_request->caller || (rc == 0 && !snapshot_of(cursor)->below))
		return rc;
	start_over(cursor);
	rc = reach(cursor, ESC_NEED_TYPE, lease_request);
	return rc < 0 ? rc : hides(cursor->value, need) != NULL;
}

static struct esc_str source_name(const struct esc_value *value) {
	return value->place && value->place->source ? value->place->source->name : ESC_STR("");
}

/* A server need not say which keys come from a secret, so those of any inherited secret may. */
static bool is_inherited_secret(const struct esc_value *object, const struct esc_value *member) {
	return member && member->flags & ESC_SECRET &&
	       !esc_str_eq(source_name(object), source_name(member));
}

/* The length of the part of the keys that may be recorded. It ends at the first object that is
 * secret, or that may prove to be: the names inside a secret are a part of it. */
static size_t public_length(const struct esc_value *value, struct esc_str keys,
			    bool marks_secret_keys) {
	struct esc_str part, rest;
	esc_str_cut(keys, '/', &part, &rest);
	size_t length = part.len;
	for (enum esc_depth depth = ESC_TOP_LEVEL; value && rest.len; depth = ESC_NESTED) {
		value = esc_value_is_container(value) ? esc_filename_find(value, part, depth)
						      : NULL;
		if (!value || value->flags & ESC_HIDES_KEYS)
			break;
		value = shape_of(value);
		esc_str_cut(rest, '/', &part, &rest);
		if (!esc_value_is_container(value))
			break;
		const struct esc_value *member = esc_filename_find(value, part, ESC_NESTED);
		if ((value->rest && !member) ||
		    (!marks_secret_keys && is_inherited_secret(value, member)))
			break;
		length += 1 + part.len;
	}
	return length;
}

void esc_walk_hide_secret_keys(struct esc_walk *walk) {
	const struct esc_cached *layer = walk->file->held_content;
	const struct esc_snapshot *snapshot = layer ? layer->content : NULL;
	size_t length = public_length(snapshot ? snapshot->root : NULL, walk->keys,
				      walk->service->backend->marks_secret_keys);
	struct esc_str path = walk->search->path;
	walk->file->secret_tail = length < walk->keys.len
					  ? (size_t)(path.ptr + path.len - walk->keys.ptr) - length
					  : 0;
}

int esc_walk_evaluate(struct esc_walk *walk, enum esc_need need) {
	struct esc_file *file = walk->file;
	const struct esc_search *search = walk->search;
	int rc = file->held_content ? 0 : esc_walk_snapshot(walk);
	if (rc != 0 || !file->held_content)
		return rc;
	struct cursor cursor = { .walk = walk, .keys = walk->keys, .layer = file->held_content };
	if (!snapshot_of(&cursor)->root)
		return -EBADMSG;
	if (esc_search_opens(search) || (file->is_polled && search->lease_request.caller)) {
		struct esc_lease_request lease_request = search->lease_request;
		lease_request.since -= search->wants_content ? 0 : PEEK_TIME;
		start_over(&cursor);
		rc = reach(&cursor, need, &lease_request);
	} else {
		rc = peek(&cursor, need);
	}
	file->held_content = cursor.layer;
	file->stamp.content = cursor.layer->serial;
	int64_t renews = esc_partial_eval_renews(snapshot_of(&cursor));
	file->is_dynamic = snapshot_of(&cursor)->below && !file->is_polled;
	file->renews = file->is_polled ? ESC_MIN(file->renews, renews) : file->is_dynamic * renews;
	file->is_pending = rc > 0;
	walk->value =
		cursor.value && need == ESC_NEED_NAMES ? shape_of(cursor.value) : cursor.value;
	return ESC_MIN(rc, 0);
}

/* A listing calls no provider for a name that may be null, unless it was null the last time. */
static int is_null(const struct esc_walk *walk, size_t index) {
	ESC_BUF(keys);
	esc_buf_add(&keys, walk->keys);
	esc_buf_puts(&keys, walk->keys.len ? "/" : "");
	esc_buf_puts(&keys, esc_filename_of_child(walk->value, index, esc_walk_depth(walk)).text);
	ESC_AUTO(cursor_done)
	struct cursor cursor = { .walk = walk,
				 .keys = esc_buf_str(&keys),
				 .layer = esc_cached_hold(walk->file->held_content) };
	int rc = keys.failed ? -ENOMEM : reach(&cursor, ESC_NEED_TYPE, &last_known);
	if (rc == 0 && !is_there(&cursor))
		rc = peek(&cursor, ESC_NEED_TYPE);
	if (rc == ESC_UNRESOLVED || rc == -EBADMSG || rc == -EACCES)
		return 0;
	return rc < 0 ? rc : !is_there(&cursor);
}

int esc_walk_find_nulls(const struct esc_walk *walk, struct esc_buf *ret) {
	const struct esc_value *directory = walk->value;
	for (size_t i = 0; directory->flags & ESC_HOLDS_CALL && i < directory->count; i++) {
		int rc = esc_file_type_of(esc_value_child(directory, i)) == ESC_UNDECIDED
				 ? is_null(walk, i)
				 : 0;
		if (rc < 0)
			return rc;
		esc_buf_putc(ret, (char)rc);
	}
	return ret->failed ? esc_fail_memory(walk->err) : 0;
}
