/* What other programs wrote: envelopes, and the XML of AWS. */
#include "client/providers/aws/xml.h"
#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/parse/envelope.h"
#include "tests/fuzz/evaluate.h"
#include "tests/fuzz/target.h"

/* The text of an envelope, and also bytes to put in one. It opens, but not once a bit is flipped.
 */
TARGET(envelope) {
	struct esc_str text, payload, plaintext, bytes;
	const char *problem = esc_envelope_unwrap(arena, input, &payload);
	REQUIRE(problem ? is_fit_message(problem) : payload.len < input.len);

	REQUIRE(esc_envelope_seal(&toy_cipher, arena, input, &text, NO_ERR) == 0);
	REQUIRE(!esc_envelope_unwrap(arena, text, &payload));
	REQUIRE(toy_cipher.decrypt(&toy_cipher, arena, payload, &plaintext) == 0);
	REQUIRE_SAME(plaintext, input);

	REQUIRE(esc_base64_decode(arena, text, &bytes));
	ESC_BUF(damaged);
	esc_buf_add(&damaged, bytes);
	size_t bit = esc_str_hash(input) % (8 * bytes.len);
	((unsigned char *)damaged.data)[bit / 8] ^= 1U << bit % 8;
	REQUIRE(esc_envelope_unwrap(arena, esc_base64_encode(arena, esc_buf_str(&damaged)),
				    &payload));
}

/* A reply, and also text to put in one. */
TARGET(xml) {
	struct esc_str rest = input, inside;
	for (size_t left = rest.len; esc_xml_next(&rest, "member", &inside); left = rest.len) {
		REQUIRE(rest.len + inside.len < left);
		struct esc_str text = esc_xml_text(arena, inside, "Id");
		REQUIRE(text.len <= inside.len);
		REQUIRE(esc_utf8_is_valid(text) || !esc_utf8_is_valid(inside));
	}

	ESC_BUF(reply);
	esc_buf_puts(&reply, "<Ids><Id a='b'>");
	for (size_t i = 0; i < input.len; i++) {
		if (esc_is_one_of(input.ptr[i], "<>&\n"))
			esc_buf_printf(&reply, i % 2 ? "&#%d;" : "&#x%x;", input.ptr[i]);
		else
			esc_buf_putc(&reply, input.ptr[i]);
	}
	esc_buf_puts(&reply, "</Id></Ids>");
	REQUIRE_SAME(esc_xml_text(arena, esc_buf_str(&reply), "Id"), input);
}
