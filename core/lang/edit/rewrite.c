/* Applies changes to nodes in the text that they were read from, and verifies the result. */
#include "core/lang/edit/edit.h"

#include "core/base/limits.h"
#include "core/lang/edit/splice.h"
#include "core/lang/yaml/yaml_write.h"

enum {
	USUAL_INDENT = 2
};

struct job {
	struct esc_str text;
	struct esc_splice splice;
	struct esc_node_writer writer;
	/* Set on the second attempt, which gives up any styling that can change the meaning. */
	bool conservative;
};

static char char_at(const struct job *job, size_t at) {
	if (at >= job->text.len)
		return '\0';
	return job->text.ptr[at];
}

static size_t break_at(const struct job *job, size_t at) {
	return esc_line_break(esc_str_from(job->text, at));
}

static size_t line_end(const struct job *job, size_t at) {
	while (at < job->text.len && !break_at(job, at))
		at++;
	return at;
}

static size_t skip_blanks(const struct job *job, size_t at) {
	while (esc_is_one_of(char_at(job, at), " \t"))
		at++;
	return at;
}

static size_t back_over_blanks(const struct job *job, size_t at) {
	while (at && esc_is_one_of(char_at(job, at - 1), " \t"))
		at--;
	return at;
}

static bool is_line_start(const struct job *job, size_t at) {
	return !at || esc_is_one_of(char_at(job, at - 1), "\r\n");
}

static bool is_first_on_line(const struct job *job, size_t at) {
	return is_line_start(job, back_over_blanks(job, at));
}

/* Whether only blanks or a comment follow. */
static bool is_last_on_line(const struct job *job, size_t at) {
	at = skip_blanks(job, at);
	return at == job->text.len || break_at(job, at) || char_at(job, at) == '#';
}

static size_t column_of(const struct job *job, size_t at) {
	size_t begin = at;
	while (!is_line_start(job, begin))
		begin--;
	return at - begin;
}

/* Skips white space, comments, anchors and tags. */
static size_t next_token(const struct job *job, size_t at) {
	for (;;) {
		at = skip_blanks(job, at);
		if (at < job->text.len && is_last_on_line(job, at)) {
			at = line_end(job, at);
			at += break_at(job, at);
		} else if (esc_is_one_of(char_at(job, at), "&!")) {
			while (at < job->text.len && !esc_is_space(char_at(job, at)))
				at++;
		} else {
			return at;
		}
	}
}

static const struct esc_node *nth_entry(const struct esc_node *collection, size_t index) {
	const struct esc_node *entry = collection->first;
	while (index--)
		entry = entry->next;
	return entry;
}

/* Where the key or the dash stands. */
static size_t entry_start(const struct job *job, const struct esc_node *entry) {
	if (entry->key || entry->parent->is_flow)
		return (entry->key ? entry->key : entry)->place.begin.byte;
	return next_token(job, entry->index
				       ? nth_entry(entry->parent, entry->index - 1)->place.end.byte
				       : entry->parent->place.begin.byte);
}

/* Just past the colon or the dash. */
static size_t entry_head(const struct job *job, const struct esc_node *entry) {
	size_t at =
		entry->key ? next_token(job, entry->key->place.end.byte) : entry_start(job, entry);
	return ESC_MIN(at + 1, job->text.len);
}

static void cut(struct job *job, size_t begin, size_t end) {
	/* A wrong offset is clamped, so that reads_back() gets to refuse the result. */
	begin = ESC_MAX(begin, job->splice.copied);
	esc_splice_cut(&job->splice, begin, ESC_MAX(begin, end));
}

static void insert(struct job *job, size_t at, const char *text) {
	cut(job, at, at);
	esc_buf_puts(&job->splice.out, text);
}

/* Follows the nearest key in braces, so that JSON stays JSON. */
static void follow_quoting(struct job *job, const struct esc_node *collection) {
	while (collection && !(collection->first && collection->first->key))
		collection = collection->parent;
	job->writer.quotes_all = collection && collection->is_flow &&
				 char_at(job, collection->first->key->place.begin.byte) == '"';
}

static void replace_in_flow(struct job *job, const struct esc_node *old,
			    const struct esc_node *new) {
	if (old->key && old->place.begin.byte == old->place.end.byte)
		esc_splice_replace_value(&job->splice, old);
	else
		cut(job, old->place.begin.byte, old->place.end.byte);
	esc_write_flow(&job->writer, new);
}

static void replace_in_block(struct job *job, const struct esc_node *old,
			     const struct esc_node *new) {
	size_t head = entry_head(job, old), end = esc_node_end(old), stop = line_end(job, end);
	size_t begin = old->place.begin.byte;
	struct esc_slot slot = { .column = column_of(job, entry_start(job, old)),
				 .is_item = !old->key };
	if (is_last_on_line(job, head)) {
		job->writer.comment = esc_str_slice(job->text, head, line_end(job, head));
	} else {
		slot.gap = esc_str_slice(job->text, head, skip_blanks(job, head));
		job->writer.comment = old->is_block_scalar ? esc_node_header_comment(old)
							   : esc_str_slice(job->text, end, stop);
	}
	if (old->kind == ESC_STRING && esc_is_one_of(char_at(job, begin), "\"'"))
		slot.quote = char_at(job, begin);
	cut(job, head, stop);
	struct esc_node styled = *new;
	styled.is_flow |= old->is_flow && old->first;
	esc_write_block_value(&job->writer, &styled, slot);
	esc_write_comment(&job->writer);
}

static void extend_flow(struct job *job, const struct esc_node *collection,
			const struct esc_node *more) {
	const struct esc_node *last = nth_entry(collection, collection->count - 1);
	size_t start = entry_start(job, last), end = last->place.end.byte;
	bool has_comma = char_at(job, skip_blanks(job, end)) == ',';
	size_t after = has_comma ? skip_blanks(job, end) + 1 : end;
	bool own_lines = is_first_on_line(job, start) && is_last_on_line(job, after);
	insert(job, after, has_comma ? "" : ",");
	if (own_lines)
		insert(job, line_end(job, after), "");
	for (const struct esc_node *entry = more->first; entry; entry = entry->next) {
		if (own_lines) {
			esc_write_new_line(&job->writer, 0);
			esc_buf_add(&job->splice.out,
				    esc_str_slice(job->text, back_over_blanks(job, start), start));
		} else {
			esc_buf_putc(&job->splice.out, ' ');
		}
		esc_write_flow_entry(&job->writer, entry);
		esc_buf_puts(&job->splice.out, entry->next || has_comma ? "," : "");
	}
}

/* Adds entries to `{}` or `[]`, in block style where that is possible. */
static void fill(struct job *job, const struct esc_node *empty, const struct esc_node *more) {
	size_t end = empty->place.end.byte;
	if (!empty->place.source) {
		insert(job, job->text.len, "");
		if (!is_line_start(job, job->text.len))
			esc_write_new_line(&job->writer, 0);
		esc_write_entries(&job->writer, more, 0);
		esc_write_new_line(&job->writer, 0);
	} else if (empty->place.begin.line != empty->place.end.line ||
		   (empty->parent ? empty->parent->is_flow : empty->place.begin.column > 1)) {
		insert(job, end - 1, "");
		for (const struct esc_node *entry = more->first; entry; entry = entry->next) {
			esc_write_flow_entry(&job->writer, entry);
			esc_buf_puts(&job->splice.out, entry->next ? ", " : "");
		}
	} else if (empty->parent) {
		replace_in_block(job, empty, more);
	} else {
		cut(job, empty->place.begin.byte, end);
		esc_write_entries(&job->writer, more, 0);
	}
}

/* A block scalar at the end of the text has no final line break. `|-` stops it from gaining one. */
static void strip_final_break(struct job *job, const struct esc_node *scalar) {
	size_t at = ESC_MIN(next_token(job, scalar->place.begin.byte) + 1, job->text.len);
	at += esc_is_digit(char_at(job, at));
	cut(job, at, at + esc_is_one_of(char_at(job, at), "+-"));
	esc_buf_putc(&job->splice.out, '-');
}

static void extend_block(struct job *job, const struct esc_node *collection,
			 const struct esc_node *more) {
	const struct esc_node *tail = esc_node_tail(collection);
	size_t column = column_of(job, entry_start(job, collection->first));
	size_t at = line_end(job, esc_node_end(collection)), end = tail->place.end.byte;
	if (job->conservative && tail->is_block_scalar &&
	    job->splice.copied <= tail->place.begin.byte) {
		/* The blank lines after it may be part of its value. */
		if (is_line_start(job, end))
			at = end - 1 - (break_at(job, end - 2) == 2);
		else if (at == job->text.len)
			strip_final_break(job, tail);
	}
	insert(job, at, "");
	esc_write_new_line(&job->writer, column);
	esc_write_entries(&job->writer, more, column);
}

/* Removes the lines from that of `begin` to that of `end`. A text with no final line break gains
 * none. */
static void remove_lines(struct job *job, size_t begin, size_t end) {
	begin = back_over_blanks(job, begin);
	end = line_end(job, end);
	if (end == job->text.len && begin > 1 && !job->conservative)
		begin -= 1 + (break_at(job, begin - 2) == 2);
	cut(job, begin, end + break_at(job, end));
}

static void remove_from_flow(struct job *job, const struct esc_node *entry) {
	size_t begin = entry_start(job, entry), end = entry->place.end.byte;
	size_t comma = next_token(job, end);
	bool has_comma = char_at(job, comma) == ',';
	if (!has_comma && entry->index) {
		size_t before =
			next_token(job, nth_entry(entry->parent, entry->index - 1)->place.end.byte);
		cut(job, before, before + 1);
	}
	if (has_comma && comma == skip_blanks(job, end)) {
		end = comma + 1;
		comma = 0;
	}
	if (is_first_on_line(job, begin) && is_last_on_line(job, end))
		remove_lines(job, begin, end);
	else if (has_comma && !is_last_on_line(job, end))
		cut(job, begin, skip_blanks(job, end));
	else
		cut(job, back_over_blanks(job, begin), end);
	if (has_comma && comma)
		cut(job, comma, comma + 1);
}

static void remove_from_block(struct job *job, const struct esc_node *entry) {
	const struct esc_node *parent = entry->parent, *tail = esc_node_tail(entry);
	const char *empty = parent->kind == ESC_OBJECT ? " {}" : " []";
	size_t begin = entry_start(job, entry), end = esc_node_end(entry);
	bool own_lines = is_first_on_line(job, begin);
	if (parent->count == 1 && (!own_lines || !parent->parent || job->conservative)) {
		cut(job, begin, line_end(job, end));
		esc_buf_puts(&job->splice.out, empty + (!own_lines || !parent->parent));
	} else if (!own_lines) {
		cut(job, back_over_blanks(job, begin), line_end(job, end));
	} else {
		if (parent->count == 1)
			insert(job, entry_head(job, parent), empty);
		if (job->conservative && tail->is_block_scalar)
			end = ESC_MAX(end, tail->place.end.byte - 1);
		remove_lines(job, begin, end);
	}
}

static void apply(struct job *job, const struct esc_rewrite *change) {
	const struct esc_node *node = change->node;
	follow_quoting(job, change->kind == ESC_NODE_EXTEND ? node : node->parent);
	if (change->kind == ESC_NODE_REMOVE)
		(node->parent->is_flow ? remove_from_flow : remove_from_block)(job, node);
	else if (change->kind == ESC_NODE_REPLACE)
		(node->parent->is_flow ? replace_in_flow : replace_in_block)(job, node,
									     change->with);
	else if (!node->first)
		fill(job, node, change->with);
	else
		(node->is_flow ? extend_flow : extend_block)(job, node, change->with);
}

static size_t indent_of(const struct esc_node *root) {
	for (const struct esc_node *section = root->first; section; section = section->next) {
		if (section->kind != ESC_OBJECT || section->is_flow || !section->first)
			continue;
		uint32_t outer = section->key->place.begin.column;
		uint32_t inner = section->first->key->place.begin.column;
		if (inner > outer)
			return inner - outer;
	}
	return USUAL_INDENT;
}

struct changes {
	const struct esc_rewrite *next, *end;
};

static const struct esc_rewrite *take(struct changes *changes, unsigned kind,
				      const struct esc_node *node) {
	bool is_next = changes->next < changes->end && changes->next->kind == kind &&
		       changes->next->node == node;
	return is_next ? changes->next++ : NULL;
}

static bool differs_only_by(struct changes *changes, const struct esc_node *old,
			    const struct esc_node *new) {
	const struct esc_rewrite *change = take(changes, ESC_NODE_REPLACE, old);
	if (change)
		return esc_node_eq(change->with, new);
	if (old->kind != new->kind || !esc_str_eq(old->text, new->text))
		return false;
	const struct esc_node *found = new->first;
	for (const struct esc_node *entry = old->first; entry; entry = entry->next) {
		if (take(changes, ESC_NODE_REMOVE, entry))
			continue;
		if (!found || !esc_node_eq(entry->key, found->key) ||
		    !differs_only_by(changes, entry, found))
			return false;
		found = found->next;
	}
	change = take(changes, ESC_NODE_EXTEND, old);
	return change ? esc_node_eq(change->with,
				    &(struct esc_node){ .kind = old->kind, .first = found })
		      : !found;
}

static bool reads_back(const struct esc_yaml_doc *doc, struct changes changes,
		       struct esc_str bytes) {
	ESC_ARENA(scratch);
	struct esc_text source = { .name = doc->source.name };
	struct esc_yaml yaml =
		esc_yaml_read(&source, bytes, &(struct esc_diagnostics){ .arena = &scratch });
	const struct esc_node *old = doc->root, *new = yaml.documents;
	for (; old && new; old = old->next, new = new->next)
		if (!differs_only_by(&changes, old, new))
			return false;
	return yaml.is_whole && !old && !new &&changes.next == changes.end;
}

static struct esc_str attempt(const struct esc_yaml_doc *doc, struct changes changes,
			      bool conservative, struct esc_arena *arena) {
	struct job job = { .text = doc->source.text,
			   .splice = { .source = &doc->source },
			   .conservative = conservative };
	size_t end = line_end(&job, 0);
	job.writer = (struct esc_node_writer){
		.buf = &job.splice.out,
		.newline = char_at(&job, end) == '\r'
				   ? esc_str_slice(job.text, end, end + break_at(&job, end))
				   : ESC_STR("\n"),
		.indent = indent_of(doc->root),
		.avoids_blocks = conservative,
	};
	for (; changes.next < changes.end; changes.next++)
		apply(&job, changes.next);
	struct esc_str bytes = esc_splice_finish(&job.splice, arena, doc->bytes);
	esc_splice_done(&job.splice);
	return bytes;
}

int esc_rewrite(const struct esc_yaml_doc *doc, const struct esc_rewrite *changes, size_t count,
		struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	const struct changes all = { changes, count ? changes + count : changes };
	for (int conservative = false; conservative <= true; conservative++) {
		struct esc_str bytes = attempt(doc, all, conservative, arena);
		if (arena->exhausted || doc->arena->exhausted)
			return esc_fail_exhausted(err);
		if (bytes.len > ESC_DEFINITION_BYTES_MAX)
			return esc_fail(err, -EFBIG,
					"the definition would be larger than the limit of %d MiB; "
					"move some values to an import",
					ESC_DEFINITION_BYTES_MAX / ESC_MIB);
		if (reads_back(doc, all, bytes)) {
			*ret = bytes;
			return 0;
		}
	}
	return esc_fail(err, -EINVAL,
			"the definition would not read back with just this change, so nothing was "
			"saved; make it with `escfs env edit`");
}
