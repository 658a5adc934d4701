#include "core/service/txn/codec.h"

#include "core/base/encoding.h"
#include "core/base/utf8.h"

#define WRONG_TYPE "has the wrong type"
#define OUT_OF_RANGE "is out of range"
#define UNKNOWN_MEMBER "has a member that this escfs does not know, or has one twice"
#define BASE64_KEY "base64"
/* JavaScript rounds larger integers, so those are written as strings. */
#define SAFE_INTEGER_MAX ((UINT64_C(1) << 53) - 1)

enum {
	DIGITS_MAX = 20,
	/* A parsed value takes some hundred bytes, however short its text. */
	REQUEST_VALUES_MAX = 1000000,
	/* How much longer than base64 a string may get from its escapes. */
	ESCAPE_BYTES_MAX = 256,
};

static bool is_ok(const struct esc_message *message) {
	return message->out ? !message->out->failed
			    : !message->error && !message->arena->exhausted &&
				      !message->scratch.exhausted;
}

bool esc_codec_require(struct esc_codec *codec, bool holds, const char *key, const char *error) {
	struct esc_message *message = codec->message;
	if (!holds && esc_codec_reads(codec) && is_ok(message)) {
		message->error = error;
		message->error_key = key ? key : codec->key;
	}
	return is_ok(message);
}

/* The member, or the next item, or NULL. */
static const struct esc_value *peek(const struct esc_codec *codec, const char *key) {
	if (!codec->json || !is_ok(codec->message))
		return NULL;
	if (!codec->is_list)
		return esc_value_member(codec->json, esc_str_of(key));
	return codec->count < codec->json->count ? codec->json->items[codec->count] : NULL;
}

static const struct esc_value *take(struct esc_codec *codec, const char *key) {
	const struct esc_value *json = peek(codec, key);
	codec->count += json != NULL;
	codec->message->unread -= json && !codec->is_list;
	return json;
}

bool esc_codec_has(const struct esc_codec *codec, const char *key, bool is_given) {
	return esc_codec_reads(codec) ? peek(codec, key) != NULL
				      : is_given && is_ok(codec->message);
}

bool esc_codec_has_bytes(const struct esc_codec *codec, const char *key, bool is_bytes) {
	const struct esc_value *json = peek(codec, key);
	return json ? json->kind == ESC_STRING || esc_value_member(json, ESC_STR(BASE64_KEY))
		    : is_bytes;
}

/* Returns the buffer, for the value. */
static struct esc_buf *put_key(const struct esc_codec *codec, const char *key) {
	return esc_out_raw(&codec->message->writer, codec->is_list ? NULL : key);
}

struct esc_codec esc_codec_open(struct esc_codec *outer, const char *key, bool is_list) {
	struct esc_codec codec = { .message = outer->message, .key = key, .is_list = is_list };
	enum esc_kind kind = is_list ? ESC_ARRAY : ESC_OBJECT;
	const struct esc_value *json = take(outer, key);
	if (!esc_codec_reads(outer))
		esc_out_open(&outer->message->writer, outer->is_list ? NULL : key,
			     is_list ? '[' : '{');
	else if (json && esc_codec_require(outer, json->kind == kind, key, WRONG_TYPE))
		codec.json = json;
	return codec;
}

void esc_codec_close(struct esc_codec *codec) {
	if (!esc_codec_reads(codec))
		esc_out_close(&codec->message->writer, codec->is_list ? ']' : '}');
	else if (codec->message->is_strict && codec->json)
		esc_codec_require(codec, codec->count == codec->json->count, NULL, UNKNOWN_MEMBER);
}

/* How often a character occurs in JSON, outside its strings. */
static size_t count_punctuation(struct esc_str text, char wanted) {
	size_t count = 0;
	bool in_string = false;
	for (size_t i = 0; i < text.len; i++) {
		in_string ^= text.ptr[i] == '"';
		count += !in_string && text.ptr[i] == wanted;
		i += text.ptr[i] == '\\';
	}
	return count;
}

/* esc_json_read() keeps the last of repeated members and replaces bytes that are not UTF-8. So a
 * request's members are counted in its text, and such bytes are refused beforehand. */
static const struct esc_value *parse(struct esc_codec *outside) {
	struct esc_message *message = outside->message;
	const struct esc_value_builder builder = { .arena = &message->scratch };
	const struct esc_value *json = &esc_null;
	if (message->is_strict) {
		message->unread = count_punctuation(message->in, ':');
		size_t count = count_punctuation(message->in, ',') + message->unread +
			       count_punctuation(message->in, '[');
		esc_codec_require(outside, count <= REQUEST_VALUES_MAX, NULL,
				  "has too many values");
	}
	if (esc_codec_require(outside, esc_utf8_is_valid(message->in), NULL, "is not UTF-8") &&
	    esc_json_read(&builder, message->in, &json, &(struct esc_err){ 0 }) < 0)
		esc_codec_require(outside, false, NULL, "is not JSON, or is nested too deeply");
	return esc_codec_require(outside, json->kind == ESC_OBJECT, NULL, WRONG_TYPE) ? json : NULL;
}

struct esc_codec esc_codec_start(struct esc_message *message) {
	struct esc_codec codec = { .message = message };
	message->writer = *ESC_JSON_COMPACT(message->out);
	if (esc_codec_reads(&codec))
		codec.json = parse(&codec);
	else
		esc_out_open(&message->writer, NULL, '{');
	return codec;
}

int esc_codec_finish(struct esc_codec *codec, struct esc_err *err) {
	struct esc_message *message = codec->message;
	esc_codec_close(codec);
	bool ok = esc_codec_require(codec, !message->is_strict || !message->unread, NULL,
				    UNKNOWN_MEMBER);
	esc_arena_done(&message->scratch);
	if (message->error_key)
		return esc_fail(err, -EPROTO, "\"%s\" %s", message->error_key, message->error);
	if (message->error)
		return esc_fail(err, -EPROTO, "it %s", message->error);
	return ok ? 0 : esc_fail_memory(err);
}

/* printf() would take most of the time that a large result needs. */
static void put_integer(struct esc_buf *out, bool is_negative, uint64_t size) {
	char text[1 + DIGITS_MAX], *end = text + sizeof(text), *first = end;
	bool is_safe = size <= SAFE_INTEGER_MAX;
	do
		*--first = (char)('0' + size % 10);
	while (size /= 10);
	if (is_negative)
		*--first = '-';
	(is_safe ? esc_buf_add
		 : esc_json_write_string)(out, (struct esc_str){ first, (size_t)(end - first) });
}

static uint64_t take_integer(struct esc_codec *codec, const char *key, bool *ret_is_negative) {
	const struct esc_value *json = take(codec, key);
	*ret_is_negative = false;
	if (!json || !esc_codec_require(codec, json->kind == ESC_NUMBER || json->kind == ESC_STRING,
					key, WRONG_TYPE))
		return 0;
	size_t first = esc_str_starts(json->text, "-"), at = first;
	uint64_t size = 0;
	bool overflows = false;
	for (; at < json->text.len && esc_is_digit(json->text.ptr[at]); at++)
		overflows |= __builtin_mul_overflow(size, 10, &size) ||
			     __builtin_add_overflow(size, json->text.ptr[at] - '0', &size);
	*ret_is_negative = first && size;
	esc_codec_require(codec, at > first && at == json->text.len, key, WRONG_TYPE);
	return esc_codec_require(codec, !overflows, key, OUT_OF_RANGE) ? size : 0;
}

uint64_t esc_code_number(struct esc_codec *codec, const char *key, uint64_t number, uint64_t max) {
	bool is_negative = false;
	if (esc_codec_reads(codec))
		number = take_integer(codec, key, &is_negative);
	else
		put_integer(put_key(codec, key), false, number);
	return esc_codec_require(codec, !is_negative && number <= max, key, OUT_OF_RANGE) ? number
											  : 0;
}

void esc_code_signed(struct esc_codec *codec, const char *key, int64_t *number) {
	if (!esc_codec_reads(codec)) {
		put_integer(put_key(codec, key), *number < 0,
			    *number < 0 ? -(uint64_t)*number : (uint64_t)*number);
		return;
	}
	bool is_negative;
	uint64_t size = take_integer(codec, key, &is_negative);
	if (esc_codec_require(codec, size - is_negative <= INT64_MAX, key, OUT_OF_RANGE))
		*number = (int64_t)(is_negative ? -size : size);
}

/* False is left out of an object, so a server that lacks a newer flag refuses only those who set
 * it. */
void esc_code_flag(struct esc_codec *codec, const char *key, bool *flag) {
	if (esc_codec_reads(codec)) {
		const struct esc_value *json = take(codec, key);
		esc_codec_require(codec, !json || json->kind == ESC_BOOL, key, WRONG_TYPE);
		*flag = esc_value_is_true(json);
	} else if (*flag || codec->is_list) {
		esc_buf_puts(put_key(codec, key), *flag ? "true" : "false");
	}
}

/* An escape takes up to six bytes. Base64 keeps any definition within the size of a request. */
static void put_bytes(struct esc_buf *out, struct esc_str bytes) {
	size_t start = out->len;
	if (esc_utf8_is_valid(bytes)) {
		esc_json_write_string(out, bytes);
		if (out->failed || out->len - start <= bytes.len + bytes.len / 3 + ESCAPE_BYTES_MAX)
			return;
		esc_buf_truncate(out, start);
	}
	ESC_ARENA(scratch);
	esc_buf_puts(out, "{\"" BASE64_KEY "\":");
	esc_json_write_string(out, esc_base64_encode(&scratch, bytes));
	esc_buf_putc(out, '}');
	out->failed |= scratch.exhausted;
}

static struct esc_str take_bytes(struct esc_codec *codec, const char *key) {
	const struct esc_value *json = take(codec, key);
	if (!json || json->kind == ESC_STRING)
		return json ? json->text : ESC_STR("");
	const struct esc_value *encoded = esc_value_member(json, ESC_STR(BASE64_KEY));
	struct esc_str bytes = ESC_STR("");
	codec->message->unread--;
	if (!encoded || encoded->kind != ESC_STRING)
		esc_codec_require(codec, false, key, WRONG_TYPE);
	else if (!esc_base64_decode(&codec->message->scratch, encoded->text, &bytes))
		esc_codec_require(codec, false, key, "is not base64");
	return is_ok(codec->message) ? bytes : ESC_STR("");
}

struct esc_str esc_code_word(struct esc_codec *codec, const char *key, struct esc_str word) {
	if (esc_codec_reads(codec))
		return take_bytes(codec, key);
	put_bytes(put_key(codec, key), word);
	return word;
}

void esc_code_bytes(struct esc_codec *codec, const char *key, struct esc_str *bytes) {
	struct esc_str word = esc_code_word(codec, key, *bytes);
	if (esc_codec_reads(codec))
		*bytes = esc_arena_copy(codec->message->arena, word);
}

void esc_code_text(struct esc_codec *codec, const char *key, const char **text) {
	struct esc_str bytes = *text ? esc_str_of(*text) : (struct esc_str){ 0 };
	if (esc_codec_has(codec, key, *text)) {
		esc_code_bytes(codec, key, &bytes);
		esc_codec_require(codec, !bytes.len || !memchr(bytes.ptr, '\0', bytes.len), key,
				  "holds a NUL");
		ESC_CODEC_SET(codec, *text, bytes.ptr);
	}
}

void esc_code_buffer(struct esc_codec *codec, const char *key, struct esc_buf *buffer) {
	if (esc_codec_reads(codec))
		esc_buf_add(buffer, esc_code_word(codec, key, ESC_STR("")));
	else if (buffer->len)
		esc_code_word(codec, key, esc_buf_str(buffer));
}

unsigned esc_code_choice(struct esc_codec *codec, const char *key, unsigned choice,
			 const char *const *words) {
	struct esc_str word = esc_code_word(codec, key, esc_str_of(words[choice]));
	for (choice = 0; words[choice]; choice++)
		if (esc_str_is(word, words[choice]))
			return choice;
	esc_codec_require(codec, false, key, "is none of its choices");
	return 0;
}

void *esc_code_optional(struct esc_codec *codec, const char *key, const void *given, size_t size) {
	if (!esc_codec_has(codec, key, given))
		return NULL;
	return esc_codec_reads(codec) ? esc_arena_array(codec->message->arena, 1, size)
				      : (void *)given;
}
