/* An Aho-Corasick automaton. A state is a prefix of some secret, and state 0 is the empty
 * prefix. */
#include "core/format/mask.h"

#include "core/base/limits.h"
#include "core/format/encodings.h"
#include "core/format/redact.h"

enum {
	LINE_BYTES_MIN = 16, /* shorter ones, such as `},`, turn up everywhere */
	SHOWN_PREFIX_BYTES_MAX = 3,
	SHOWN_PREFIX_DIVISOR = 4,
	/* The encoded forms take about ten times a secret's room, so not all can have them. */
	ENCODED_SECRET_BYTES_MAX = 64 * 1024,
	ENCODED_BYTES_MAX = 4 * ESC_MIB,
};

struct esc_mask_state {
	uint32_t child, sibling;
	uint32_t fallback; /* its longest proper suffix that is a state */
	uint32_t match;    /* the length of the longest secret that it ends with, or 0 */
	uint32_t open;     /* the length of its longest suffix that a secret goes on from */
	unsigned char byte;
	bool reveals_secret; /* too much of a secret to be shown at a pause */
	bool may_wrap;       /* it ends with the start of a form in base64 */
};

struct span {
	uint64_t begin, end;
};

void esc_mask_add(struct esc_mask *mask, struct esc_str secret) {
	struct esc_str trimmed = esc_str_trim(secret), line;
	if (trimmed.len >= ESC_MASKED_BYTES_MIN)
		secret = trimmed;
	if (secret.len >= ESC_MASKED_BYTES_MIN)
		ESC_APPEND(mask->arena, mask->secrets, mask->count, secret);
	/* Programs indent what they print, or end its lines in their own way. */
	for (struct esc_str rest = secret; rest.len;) {
		esc_str_cut(rest, '\n', &line, &rest);
		line = esc_str_trim(line);
		if (line.len >= LINE_BYTES_MIN && line.len < secret.len)
			ESC_APPEND(mask->arena, mask->secrets, mask->count, line);
	}
}

static void add_below(struct esc_mask *mask, const struct esc_value *value, bool secret) {
	secret |= value->flags & ESC_SECRET;
	if (secret && value->kind == ESC_STRING)
		esc_mask_add(mask, value->text);
	if (esc_value_is_container(value) && (secret || value->flags & ESC_HOLDS_SECRET))
		for (size_t i = 0; i < value->count && !mask->arena->exhausted; i++)
			add_below(mask, esc_value_child(value, i), secret);
}

void esc_mask_add_value(struct esc_mask *mask, const struct esc_value *value) {
	add_below(mask, value, false);
}

static uint32_t child_of(const struct esc_mask *mask, uint32_t state, unsigned char byte) {
	if (!state)
		return mask->first[byte];
	uint32_t child = mask->states[state].child;
	while (child && mask->states[child].byte != byte)
		child = mask->states[child].sibling;
	return child;
}

static uint32_t step(const struct esc_mask *mask, uint32_t state, unsigned char byte) {
	uint32_t next;
	while (!(next = child_of(mask, state, byte)) && state)
		state = mask->states[state].fallback;
	return next;
}

static void insert(struct esc_mask *mask, struct esc_encoded form, uint32_t *used) {
	struct esc_str secret = form.text;
	struct esc_mask_state *states = mask->states;
	uint32_t state = 0;
	for (uint32_t depth = 1; depth <= secret.len; depth++) {
		unsigned char byte = (unsigned char)secret.ptr[depth - 1];
		uint32_t next = child_of(mask, state, byte);
		if (!next) {
			next = (*used)++;
			states[next] = (struct esc_mask_state){ .sibling = states[state].child,
								.open = depth,
								.byte = byte };
			states[state].child = next;
			if (!state)
				mask->first[byte] = next;
		}
		state = next;
		states[state].may_wrap |= form.is_base64;
		states[state].reveals_secret |=
			depth > SHOWN_PREFIX_BYTES_MAX || depth > secret.len / SHOWN_PREFIX_DIVISOR;
	}
	states[state].match = (uint32_t)secret.len;
}

/* Sets the failure links breadth first, since a state's link depends on those of shorter states. */
static void link_states(struct esc_mask *mask, uint32_t *queue) {
	struct esc_mask_state *states = mask->states;
	for (size_t head = 0, tail = 1; head < tail; head++) {
		uint32_t parent = queue[head];
		for (uint32_t at = states[parent].child; at; at = states[at].sibling) {
			struct esc_mask_state *state = &states[at];
			state->fallback =
				parent ? step(mask, states[parent].fallback, state->byte) : 0;
			const struct esc_mask_state *suffix = &states[state->fallback];
			state->match = ESC_MAX(state->match, suffix->match);
			state->open = state->child ? state->open : suffix->open;
			state->reveals_secret |= suffix->reveals_secret;
			state->may_wrap |= suffix->may_wrap;
			queue[tail++] = at;
		}
	}
}

/* Lists each secret and then its encodings. Adding secrets only appends to the list. */
static struct esc_encodings list_forms(const struct esc_mask *mask, struct esc_arena *arena) {
	struct esc_encodings forms = { 0 };
	size_t encoded_bytes = 0;
	for (size_t i = 0; i < mask->count && !arena->exhausted; i++) {
		ESC_APPEND(arena, forms.items, forms.count,
			   (struct esc_encoded){ mask->secrets[i] });
		size_t next = forms.count;
		if (mask->secrets[i].len <= ENCODED_SECRET_BYTES_MAX &&
		    encoded_bytes < ENCODED_BYTES_MAX)
			esc_encodings_add(&forms, mask->secrets[i], arena);
		for (; next < forms.count; next++)
			encoded_bytes += forms.items[next].text.len;
	}
	return forms;
}

void esc_mask_finish(struct esc_mask *mask) {
	ESC_ARENA(scratch);
	struct esc_encodings forms = list_forms(mask, &scratch);
	mask->arena->exhausted |= scratch.exhausted;
	size_t total = 1;
	for (size_t i = 0; i < forms.count; i++)
		total += forms.items[i].text.len;
	mask->states = ESC_NEW(mask->arena, struct esc_mask_state, total);
	uint32_t *queue = ESC_NEW(mask->arena, uint32_t, total), used = 1;
	if (!mask->states || !queue || scratch.exhausted)
		return;
	for (size_t i = 0; i < forms.count; i++)
		insert(mask, forms.items[i], &used);
	link_states(mask, queue);
}

static struct span *spans_of(const struct esc_masker *masker, size_t *ret_count) {
	*ret_count = masker->found.len / sizeof(struct span);
	return (struct span *)(void *)masker->found.data;
}

static void add_span(struct esc_masker *masker, struct span span) {
	size_t count;
	const struct span *spans = spans_of(masker, &count);
	for (; count && spans[count - 1].end > span.begin; count--) {
		span.begin = ESC_MIN(span.begin, spans[count - 1].begin);
		masker->found.len -= sizeof(span);
	}
	esc_buf_add(&masker->found, (struct esc_str){ (const char *)&span, sizeof(span) });
}

static void drop_front(struct esc_buf *buf, size_t len) {
	if (!len)
		return;
	buf->len -= len;
	memmove(buf->data, buf->data + len, buf->len);
	explicit_bzero(buf->data + buf->len, len);
}

static void write_plain(struct esc_masker *masker, uint64_t end, struct esc_buf *out) {
	if (end <= masker->written)
		return;
	uint64_t base = masker->seen - masker->tail.len;
	esc_buf_add(out,
		    esc_str_slice(esc_buf_str(&masker->tail), masker->written - base, end - base));
	masker->written = end;
}

/* Writes what comes before `limit`, where the earliest secret that is yet to be found may begin. */
static void release(struct esc_masker *masker, uint64_t limit, struct esc_buf *out) {
	out->failed |= masker->tail.failed || masker->found.failed;
	if (out->failed)
		return;
	size_t count, done = 0;
	const struct span *spans = spans_of(masker, &count);
	for (; done < count && spans[done].begin <= limit; done++) {
		write_plain(masker, spans[done].begin, out);
		if (spans[done].begin >= masker->hidden)
			esc_buf_puts(out, ESC_SECRET_TEXT);
		masker->written = masker->hidden = spans[done].end;
	}
	write_plain(masker, limit, out);
	drop_front(&masker->found, done * sizeof(*spans));
	drop_front(&masker->tail, masker->tail.len - (masker->seen - masker->written));
}

static bool is_line_end(char byte) {
	return byte == '\n' || byte == '\r';
}

/* Where the last `len` bytes begin, line ends not counted. `unseen` bytes of the tail come after.
 */
static uint64_t unwrapped_start(const struct esc_masker *masker, size_t unseen, uint32_t len) {
	size_t at = masker->tail.failed ? 0 : masker->tail.len - unseen, end = at;
	for (; at && len; at--)
		len -= !is_line_end(masker->tail.data[at - 1]);
	return masker->seen - (end - at) - len;
}

/* Encoders end the lines of base64 at these widths. From such a line's end, a second search goes on
 * as if there were none, until it agrees with the first. `before` is the first's last state. */
static void follow_wrapped(struct esc_masker *masker, char byte, uint32_t before, size_t unseen) {
	const struct esc_mask_state *states = masker->mask->states;
	if (is_line_end(byte)) {
		uint64_t width = masker->seen - 1 - masker->line_start;
		uint32_t state = masker->unwrapped ? masker->unwrapped : before;
		bool wraps = width == 60 || width == 64 || width == 76 ||
			     (!width && byte == '\n' && masker->follows_return);
		masker->unwrapped = wraps && states[state].may_wrap ? state : 0;
		masker->line_start = masker->seen;
		masker->follows_return = byte == '\r';
		return;
	}
	masker->unwrapped = step(masker->mask, masker->unwrapped, (unsigned char)byte);
	uint32_t match = states[masker->unwrapped].match;
	if (masker->unwrapped == masker->state)
		masker->unwrapped = 0;
	else if (match)
		add_span(masker, (struct span){ .begin = unwrapped_start(masker, unseen, match),
						.end = masker->seen });
}

/* As unwrapped_start(), but each %XX counts as one byte. */
static uint64_t decoded_start(const struct esc_masker *masker, size_t unseen, uint32_t len) {
	size_t end = masker->tail.failed ? 0 : masker->tail.len - unseen, at = end;
	for (; at && len; len--) {
		size_t back = ESC_MIN(at, ESC_ESCAPE_BYTES);
		at -= esc_escape_value((struct esc_str){ masker->tail.data + at - back, back }) < 0
			      ? 1
			      : back;
	}
	return masker->seen - (end - at) - len;
}

/* Encoders of URLs differ in the bytes that they escape. From a percent sign, a third search reads
 * each %XX as its byte, until no secret is under way. */
static void follow_decoded(struct esc_masker *masker, char byte, uint32_t before, size_t unseen) {
	uint32_t state = masker->decoded || masker->escape_len ? masker->decoded : before;
	int digit = masker->escape_len ? esc_hex_value(byte) : -1;
	unsigned char plain = (unsigned char)byte;
	if (byte == '%') {
		masker->before_escape = state;
		masker->escape_len = 1;
	} else if (digit < 0) {
		masker->escape_len = 0;
	} else if (++masker->escape_len < ESC_ESCAPE_BYTES) {
		masker->first_digit = (unsigned char)digit;
	} else {
		state = masker->before_escape;
		plain = (unsigned char)(masker->first_digit << 4 | digit);
		masker->escape_len = 0;
	}
	masker->decoded = step(masker->mask, state, plain);
	uint32_t match = masker->mask->states[masker->decoded].match;
	if (match)
		add_span(masker, (struct span){ .begin = decoded_start(masker, unseen, match),
						.end = masker->seen });
}

/* The third search's bytes that may be part of a secret, an unfinished %XX included. */
static uint32_t decoded_open(const struct esc_masker *masker) {
	const struct esc_mask_state *states = masker->mask->states;
	uint32_t unfinished =
		masker->escape_len ? states[masker->before_escape].open + masker->escape_len : 0;
	return ESC_MAX(states[masker->decoded].open, unfinished);
}

void esc_masker_feed(struct esc_masker *masker, struct esc_str bytes, struct esc_buf *out) {
	const struct esc_mask_state *states = masker->mask->states;
	esc_buf_add(&masker->tail, bytes);
	for (size_t i = 0; i < bytes.len; i++) {
		uint32_t before = masker->state;
		masker->state = step(masker->mask, before, (unsigned char)bytes.ptr[i]);
		masker->seen++;
		uint32_t match = states[masker->state].match;
		if (match)
			add_span(masker, (struct span){ .begin = masker->seen - match,
							.end = masker->seen });
		if (masker->unwrapped || is_line_end(bytes.ptr[i]))
			follow_wrapped(masker, bytes.ptr[i], before, bytes.len - i - 1);
		if (masker->decoded || masker->escape_len || bytes.ptr[i] == '%')
			follow_decoded(masker, bytes.ptr[i], before, bytes.len - i - 1);
	}
	uint64_t wrapped = unwrapped_start(masker, 0, states[masker->unwrapped].open);
	uint64_t decoded = decoded_start(masker, 0, decoded_open(masker));
	uint64_t encoded = ESC_MIN(wrapped, decoded);
	release(masker, ESC_MIN(encoded, masker->seen - states[masker->state].open), out);
}

void esc_masker_pause(struct esc_masker *masker, struct esc_buf *out) {
	const struct esc_mask_state *states = masker->mask->states;
	if (!states[masker->state].reveals_secret && !states[masker->unwrapped].reveals_secret &&
	    !states[masker->decoded].reveals_secret &&
	    !(masker->escape_len && states[masker->before_escape].reveals_secret))
		release(masker, masker->seen, out);
}

void esc_masker_end(struct esc_masker *masker, struct esc_buf *out) {
	release(masker, masker->seen, out);
}

void esc_masker_done(struct esc_masker *masker) {
	esc_buf_done(&masker->tail);
	esc_buf_done(&masker->found);
}
