#include "core/service/txn/codec.h"

#define WRONG_TYPE "has the wrong type"
#define OUT_OF_RANGE "is out of range"

enum {
	DIGITS_MAX = 20
};

/* Accepts one spelling of each number, and moves past the mark that ends it. */
static bool take_digits(struct esc_str *text, char end, uint64_t *ret) {
	size_t len = 0;
	for (*ret = 0; len < text->len && esc_is_digit(text->ptr[len]); len++)
		if (__builtin_mul_overflow(*ret, 10, ret) ||
		    __builtin_add_overflow(*ret, text->ptr[len] - '0', ret))
			return false;
	if (!len || len == text->len || text->ptr[len] != end || (len > 1 && text->ptr[0] == '0'))
		return false;
	*text = esc_str_from(*text, len + 1);
	return true;
}

static bool take_mark(struct esc_str *text, char mark) {
	if (!text->len || text->ptr[0] != mark)
		return false;
	*text = esc_str_from(*text, 1);
	return true;
}

static bool take_integer(struct esc_str *text, bool *ret_is_negative, uint64_t *ret) {
	if (!take_mark(text, 'i'))
		return false;
	*ret_is_negative = take_mark(text, '-');
	return take_digits(text, 'e', ret) && (*ret || !*ret_is_negative);
}

static bool take_string(struct esc_str *text, struct esc_str *ret) {
	uint64_t len;
	if (!take_digits(text, ':', &len) || len > text->len)
		return false;
	*ret = esc_str_slice(*text, 0, len);
	*text = esc_str_from(*text, len);
	return true;
}

/* It counts levels and does not recurse, so no depth can harm it. */
static bool take_any(struct esc_str *text, struct esc_str *ret) {
	struct esc_str whole = *text, string;
	size_t depth = 0;
	do {
		uint64_t number;
		bool is_negative;
		if (take_mark(text, 'd') || take_mark(text, 'l'))
			depth++;
		else if (depth && take_mark(text, 'e'))
			depth--;
		else if (text->len && text->ptr[0] == 'i'
				 ? !take_integer(text, &is_negative, &number)
				 : !take_string(text, &string))
			return false;
	} while (depth);
	*ret = esc_str_slice(whole, 0, whole.len - text->len);
	return true;
}

static bool is_well(const struct esc_message *message) {
	return message->out ? !message->out->failed : !message->error && !message->arena->exhausted;
}

bool esc_codec_require(struct esc_codec *codec, bool holds, const char *key, const char *error) {
	struct esc_message *message = codec->message;
	if (!holds && esc_codec_reads(codec) && is_well(message)) {
		message->error = error;
		message->error_key = key ? key : codec->key;
	}
	return is_well(message);
}

static bool find(const struct esc_codec *codec, const char *key, struct esc_str *ret) {
	struct esc_str rest = codec->rest, wanted = esc_str_of(key), name;
	while (take_string(&rest, &name) && take_any(&rest, ret))
		if (esc_str_eq(name, wanted))
			return true;
	return false;
}

/* Gives the encoding of the member, or of the next item. */
static bool take(struct esc_codec *codec, const char *key, struct esc_str *ret) {
	if (!is_well(codec->message))
		return false;
	if (codec->is_list)
		return take_any(&codec->rest, ret);
	bool found = find(codec, key, ret);
	codec->unread -= found;
	return found;
}

bool esc_codec_has(const struct esc_codec *codec, const char *key, bool is_given) {
	if (!is_well(codec->message))
		return false;
	if (!esc_codec_reads(codec))
		return is_given;
	return codec->is_list ? codec->rest.len > 0 : find(codec, key, &(struct esc_str){ 0 });
}

static void put_digits(struct esc_buf *out, uint64_t number, char end) {
	char text[DIGITS_MAX + 1], *first = text + DIGITS_MAX;
	*first = end;
	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	esc_buf_add(out, (struct esc_str){ first, (size_t)(text + sizeof(text) - first) });
}

static void put_string(struct esc_buf *out, struct esc_str bytes) {
	put_digits(out, bytes.len, ':');
	esc_buf_add(out, bytes);
}

/* Returns the buffer, for the value. */
static struct esc_buf *put_key(const struct esc_codec *codec, const char *key) {
	if (!codec->is_list)
		put_string(codec->message->out, esc_str_of(key));
	return codec->message->out;
}

struct esc_codec esc_codec_open(struct esc_codec *outer, const char *key, bool is_list) {
	struct esc_codec codec = { .message = outer->message, .key = key, .is_list = is_list };
	char mark = is_list ? 'l' : 'd';
	struct esc_str text, part;
	if (!esc_codec_reads(outer))
		esc_buf_putc(put_key(outer, key), mark);
	else if (take(outer, key, &text) &&
		 esc_codec_require(outer, take_mark(&text, mark), key, WRONG_TYPE))
		codec.rest = esc_str_slice(text, 0, text.len - 1);
	for (text = codec.rest; !is_list && text.len; codec.unread++)
		if (!esc_codec_require(outer, take_string(&text, &part) && take_any(&text, &part),
				       key, "is not bencode"))
			break;
	return codec;
}

void esc_codec_close(struct esc_codec *codec) {
	if (!esc_codec_reads(codec))
		esc_buf_putc(codec->message->out, 'e');
	else if (codec->message->is_strict)
		esc_codec_require(codec, !(codec->is_list ? codec->rest.len : codec->unread), NULL,
				  "has a member that this escfs does not know, or has one twice");
}

struct esc_codec esc_codec_start(struct esc_message *message) {
	struct esc_codec outside = { .message = message, .is_list = true, .rest = message->in };
	struct esc_str after = message->in;
	esc_codec_require(&outside, take_any(&after, &(struct esc_str){ 0 }) && !after.len, NULL,
			  "is not bencode");
	return esc_codec_open(&outside, NULL, false);
}

int esc_codec_finish(struct esc_codec *codec, struct esc_err *err) {
	const struct esc_message *message = codec->message;
	esc_codec_close(codec);
	if (message->error_key)
		return esc_fail(err, -EPROTO, "\"%s\" %s", message->error_key, message->error);
	if (message->error)
		return esc_fail(err, -EPROTO, "it %s", message->error);
	return is_well(message) ? 0 : esc_fail_memory(err);
}

static uint64_t code_integer(struct esc_codec *codec, const char *key, bool *is_negative,
			     uint64_t size) {
	struct esc_str text;
	if (!esc_codec_reads(codec)) {
		esc_buf_puts(put_key(codec, key), *is_negative ? "i-" : "i");
		put_digits(codec->message->out, size, 'e');
		return size;
	}
	*is_negative = false;
	bool found =
		take(codec, key, &text) &&
		esc_codec_require(codec, take_integer(&text, is_negative, &size), key, WRONG_TYPE);
	return found ? size : 0;
}

uint64_t esc_code_number(struct esc_codec *codec, const char *key, uint64_t number, uint64_t max) {
	bool is_negative = false;
	number = code_integer(codec, key, &is_negative, number);
	return esc_codec_require(codec, !is_negative && number <= max, key, OUT_OF_RANGE) ? number
											  : 0;
}

void esc_code_signed(struct esc_codec *codec, const char *key, int64_t *number) {
	bool is_negative = *number < 0;
	uint64_t size = (uint64_t)*number;
	size = code_integer(codec, key, &is_negative, is_negative ? -size : size);
	if (esc_codec_require(codec, size - is_negative <= INT64_MAX, key, OUT_OF_RANGE))
		ESC_CODEC_SET(codec, *number, is_negative ? -size : size);
}

/* False is left out, so a server that lacks a newer flag refuses only those who set it. */
void esc_code_flag(struct esc_codec *codec, const char *key, bool *flag) {
	if (esc_codec_reads(codec) || *flag)
		ESC_CODE_NUMBER(codec, key, *flag, 1);
}

struct esc_str esc_code_word(struct esc_codec *codec, const char *key, struct esc_str word) {
	struct esc_str text;
	if (!esc_codec_reads(codec))
		put_string(put_key(codec, key), word);
	else if (!take(codec, key, &text) ||
		 !esc_codec_require(codec, take_string(&text, &word), key, WRONG_TYPE))
		return ESC_STR("");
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
