/* Myers's greedy search, in rounds of a limited number of edits. A round that does not reach the
 * end keeps the path that got furthest, so the time is linear in the number of lines. */
#include "core/format/diff.h"

#include "core/base/map.h"

enum {
	CONTEXT = 3,
	/* A round may make WORK / lines edits, within these bounds. */
	WORK = 64 * 1024 * 1024,
	EDITS_MIN = 32,
	EDITS_MAX = 2048,
	UNREACHED = -1,
};

/* Equal lines share one class, so that they compare by pointer. */
struct line_class {
	bool is_in[2];
};

struct side {
	struct esc_str text;
	uint32_t count;
	uint32_t *starts; /* of each line, and then the end */
	struct line_class **classes;
	bool *changed;
	/* The lines that the other side has too: only those are worth a search. */
	uint32_t *shared;
	int32_t shared_count;
};

struct point {
	int32_t x, y; /* in the old side's and the new side's shared lines */
};

struct search {
	struct side *old, *new;
	int32_t edits_max;
	int32_t *reach; /* by edits and diagonal, the furthest x - origin.x */
	struct point origin;
};

static struct esc_str line_of(const struct side *side, uint32_t line) {
	return esc_str_slice(side->text, side->starts[line], side->starts[line + 1]);
}

static bool split(struct esc_arena *arena, struct side *side) {
	struct esc_str text = side->text;
	for (size_t i = 0; i < text.len; i++)
		side->count += text.ptr[i] == '\n' || i + 1 == text.len;
	side->starts = ESC_NEW(arena, uint32_t, (size_t)side->count + 1);
	side->classes = ESC_NEW(arena, struct line_class *, side->count);
	side->changed = ESC_NEW(arena, bool, (size_t)side->count + 1);
	side->shared = ESC_NEW(arena, uint32_t, side->count);
	if (!side->starts || !side->classes || !side->changed || !side->shared)
		return false;
	for (size_t i = 0, line = 0; i < text.len; i++)
		if (text.ptr[i] == '\n' || i + 1 == text.len)
			side->starts[++line] = (uint32_t)i + 1;
	return true;
}

static bool classify(struct esc_arena *arena, struct side sides[2]) {
	ESC_AUTO(esc_map_done) struct esc_map known = { 0 };
	for (size_t s = 0; s < 2; s++) {
		for (uint32_t i = 0; i < sides[s].count; i++) {
			struct esc_str line = line_of(&sides[s], i);
			struct line_class *line_class = esc_map_get(&known, line);
			if (!line_class) {
				line_class = ESC_NEW(arena, struct line_class, 1);
				if (!line_class || esc_map_put(&known, line, line_class) < 0)
					return false;
			}
			line_class->is_in[s] = true;
			sides[s].classes[i] = line_class;
		}
	}
	return true;
}

static void find_shared(struct side *side, size_t other) {
	for (uint32_t i = 0; i < side->count; i++) {
		side->changed[i] = !side->classes[i]->is_in[other];
		if (!side->changed[i])
			side->shared[side->shared_count++] = i;
	}
}

/* After d edits, the diagonal k = x - y is one of -d, -d + 2 ... d. */
static int32_t *reach(const struct search *search, int32_t d, int32_t k) {
	return &search->reach[d * (d + 1) / 2 + (k + d) / 2];
}

/* The furthest x after edit d on diagonal k, and the diagonal that it comes from. */
static int32_t land(const struct search *search, int32_t d, int32_t k, int32_t *ret_from) {
	int32_t down = k < d ? *reach(search, d - 1, k + 1) : UNREACHED;
	int32_t right = k > -d ? *reach(search, d - 1, k - 1) : UNREACHED;
	if (down != UNREACHED && search->origin.y + down - k > search->new->shared_count)
		down = UNREACHED;
	if (right != UNREACHED && search->origin.x + ++right > search->old->shared_count)
		right = UNREACHED;
	*ret_from = right > down ? k - 1 : k + 1;
	return ESC_MAX(down, right);
}

static struct point point_at(const struct search *search, int32_t x, int32_t k) {
	return (struct point){ .x = search->origin.x + x, .y = search->origin.y + x - k };
}

static bool matches(const struct search *search, struct point at) {
	const struct side *old = search->old, *new = search->new;
	return at.x < old->shared_count && at.y < new->shared_count &&
	       old->classes[old->shared[at.x]] == new->classes[new->shared[at.y]];
}

static bool is_end(const struct search *search, struct point at) {
	return at.x == search->old->shared_count && at.y == search->new->shared_count;
}

/* Marks the edits on the way to a point, which becomes the origin. */
static void commit(struct search *search, int32_t d, int32_t k) {
	struct point end = point_at(search, *reach(search, d, k), k);
	for (int32_t from; d > 0; d--, k = from) {
		struct point at = point_at(search, land(search, d, k, &from), k);
		if (from < k)
			search->old->changed[search->old->shared[at.x - 1]] = true;
		else
			search->new->changed[search->new->shared[at.y - 1]] = true;
	}
	search->origin = end;
}

static void search_round(struct search *search) {
	int32_t best_d = 0, best_k = 0, furthest = 0, from;
	for (int32_t d = 0; d <= search->edits_max; d++) {
		for (int32_t k = -d; k <= d; k += 2) {
			int32_t x = d ? land(search, d, k, &from) : 0;
			while (x != UNREACHED && matches(search, point_at(search, x, k)))
				x++;
			*reach(search, d, k) = x;
			if (x == UNREACHED || 2 * x - k <= furthest)
				continue;
			furthest = 2 * x - k;
			best_d = d;
			best_k = k;
			if (is_end(search, point_at(search, x, k))) {
				commit(search, d, k);
				return;
			}
		}
	}
	commit(search, best_d, best_k);
}

static bool mark_changes(struct esc_arena *arena, struct side sides[2]) {
	if (!split(arena, &sides[0]) || !split(arena, &sides[1]) || !classify(arena, sides))
		return false;
	find_shared(&sides[0], 1);
	find_shared(&sides[1], 0);
	int32_t lines = sides[0].shared_count + sides[1].shared_count + 1;
	int32_t edits = ESC_MIN(ESC_MAX(WORK / lines, EDITS_MIN), ESC_MIN(lines, EDITS_MAX));
	struct search search = { .old = &sides[0],
				 .new = &sides[1],
				 .edits_max = edits,
				 .reach = ESC_NEW(arena, int32_t,
						  (size_t)((edits + 1) * (edits + 2) / 2)) };
	while (search.reach && !is_end(&search, search.origin))
		search_round(&search);
	return search.reach;
}

struct cursor {
	uint32_t before, after; /* lines of the old side and the new */
};

/* Moves past unchanged lines, and returns how many. */
static uint32_t skip_same(const struct side sides[2], struct cursor *at) {
	uint32_t count = 0;
	for (; at->before < sides[0].count && at->after < sides[1].count &&
	       !sides[0].changed[at->before] && !sides[1].changed[at->after];
	     count++)
		*at = (struct cursor){ .before = at->before + 1, .after = at->after + 1 };
	return count;
}

static bool at_change(const struct side sides[2], struct cursor at) {
	return sides[0].changed[at.before] || sides[1].changed[at.after];
}

static void write_line(struct esc_buf *buf, char sign, struct esc_str line) {
	esc_buf_putc(buf, sign);
	esc_buf_add(buf, line);
	if (line.ptr[line.len - 1] != '\n')
		esc_buf_puts(buf, "\n\\ No newline at end of file\n");
}

static void write_range(struct esc_buf *buf, char sign, uint32_t begin, uint32_t end) {
	esc_buf_printf(buf, " %c%u", sign, begin + (end > begin));
	if (end - begin != 1)
		esc_buf_printf(buf, ",%u", end - begin);
}

static void write_hunk(struct esc_buf *buf, const struct side sides[2], struct cursor at,
		       struct cursor end) {
	esc_buf_puts(buf, "@@");
	write_range(buf, '-', at.before, end.before);
	write_range(buf, '+', at.after, end.after);
	esc_buf_puts(buf, " @@\n");
	while (at.before < end.before || at.after < end.after) {
		if (sides[0].changed[at.before]) {
			write_line(buf, '-', line_of(&sides[0], at.before++));
		} else if (sides[1].changed[at.after]) {
			write_line(buf, '+', line_of(&sides[1], at.after++));
		} else {
			write_line(buf, ' ', line_of(&sides[0], at.before++));
			at.after++;
		}
	}
}

static void write_hunks(struct esc_buf *buf, const struct side sides[2]) {
	struct cursor at = { 0 };
	for (uint32_t same = skip_same(sides, &at); at_change(sides, at);) {
		uint32_t lead = ESC_MIN(same, CONTEXT);
		struct cursor begin = { .before = at.before - lead, .after = at.after - lead };
		do {
			while (sides[0].changed[at.before])
				at.before++;
			while (sides[1].changed[at.after])
				at.after++;
			same = skip_same(sides, &at);
		} while (same <= 2 * CONTEXT && at_change(sides, at));
		uint32_t excess = same - ESC_MIN(same, CONTEXT);
		write_hunk(buf, sides, begin,
			   (struct cursor){ .before = at.before - excess,
					    .after = at.after - excess });
	}
}

void esc_diff_write(struct esc_buf *buf, struct esc_diff_text old, struct esc_diff_text new) {
	if (esc_str_eq(old.text, new.text))
		return;
	ESC_ARENA(arena);
	struct side sides[2] = { { old.text }, { new.text } };
	if (ESC_MAX(old.text.len, new.text.len) > INT32_MAX || !mark_changes(&arena, sides)) {
		buf->failed = true;
		return;
	}
	esc_buf_printf(buf, "--- %.*s\n+++ %.*s\n", (int)old.label.len, old.label.ptr,
		       (int)new.label.len, new.label.ptr);
	write_hunks(buf, sides);
}
