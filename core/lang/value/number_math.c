/* Compares and divides decimal numbers exactly. */
#include <errno.h>
#include <openssl/bn.h>

#include "core/lang/value/number.h"

/* Written exponents saturate here, far beyond any count of digits. */
#define EXPONENT_MAX (INT64_C(1) << 58)

/* sign * DIGITS * 10^exponent, where the digits neither start nor end with a zero. */
struct decimal {
	int sign;
	struct esc_str digits; /* may hold a point, which is skipped */
	int64_t count, exponent;
};

static int64_t read_exponent(struct esc_str text) {
	int64_t exponent = 0;
	for (size_t i = 0; i < text.len; i++)
		if (esc_is_digit(text.ptr[i]))
			exponent = ESC_MIN(exponent * 10 + (text.ptr[i] - '0'), EXPONENT_MAX);
	return esc_str_has(text, "-") ? -exponent : exponent;
}

static struct decimal read_decimal(struct esc_str text) {
	size_t begin = 0, end = 0;
	while (end < text.len && (text.ptr[end] | 0x20) != 'e')
		end++;
	int64_t exponent = read_exponent(esc_str_from(text, end));
	size_t point = esc_str_find(esc_str_slice(text, 0, end), ESC_STR("."));
	while (begin < end && esc_is_one_of(text.ptr[begin], "-0."))
		begin++;
	while (begin < end && esc_is_one_of(text.ptr[end - 1], "0."))
		end--;
	if (begin == end)
		return (struct decimal){ 0 };
	return (struct decimal){
		.sign = text.ptr[0] == '-' ? -1 : 1,
		.digits = esc_str_slice(text, begin, end),
		.count = (int64_t)(end - begin) - (begin < point && point < end),
		.exponent = exponent + (int64_t)point - (int64_t)end + (point < end),
	};
}

/* Takes the next digit, or 0 after the last. */
static unsigned take_digit(struct decimal *decimal) {
	while (decimal->digits.len) {
		char c = decimal->digits.ptr[0];
		decimal->digits = esc_str_from(decimal->digits, 1);
		if (c != '.')
			return (unsigned)(c - '0');
	}
	return 0;
}

int esc_number_compare(struct esc_str a, struct esc_str b) {
	struct decimal x = read_decimal(a), y = read_decimal(b);
	if (x.sign != y.sign)
		return x.sign < y.sign ? -1 : 1;
	if (x.count + x.exponent != y.count + y.exponent)
		return x.count + x.exponent < y.count + y.exponent ? -x.sign : x.sign;
	while (x.digits.len || y.digits.len) {
		unsigned left = take_digit(&x), right = take_digit(&y);
		if (left != right)
			return left < right ? -x.sign : x.sign;
	}
	return 0;
}

/* Appends the digits, and then some zeros, to a number that starts as zero. */
static bool load(BIGNUM *big, struct decimal decimal, int64_t zeros) {
	for (int64_t i = 0; i < decimal.count + zeros; i++)
		if (!BN_mul_word(big, 10) || !BN_add_word(big, take_digit(&decimal)))
			return false;
	return true;
}

int esc_number_is_multiple(struct esc_str number, struct esc_str divisor) {
	struct decimal x = read_decimal(number), y = read_decimal(divisor);
	if (x.sign == 0 || x.exponent < y.exponent)
		return x.sign == 0;
	/* Trailing zeros only add factors of 2 and 5, of which the divisor has under four for each
	 * digit. */
	int64_t zeros = ESC_MIN(x.exponent - y.exponent, 4 * y.count);

	BN_CTX *context = BN_CTX_new();
	if (!context)
		return -ENOMEM;
	BN_CTX_start(context);
	BIGNUM *top = BN_CTX_get(context), *bottom = BN_CTX_get(context);
	BIGNUM *remainder = BN_CTX_get(context);
	bool divided = remainder && load(top, x, zeros) && load(bottom, y, 0) &&
		       BN_mod(remainder, top, bottom, context);
	int rc = divided ? BN_is_zero(remainder) : -ENOMEM;
	BN_CTX_end(context);
	BN_CTX_free(context);
	return rc;
}

bool esc_number_to_count(struct esc_str number, size_t *ret) {
	struct decimal decimal = read_decimal(number);
	if (decimal.sign < 0 || decimal.exponent < 0)
		return false;
	size_t count = 0;
	for (int64_t i = 0; i < decimal.count + decimal.exponent && count < SIZE_MAX; i++)
		count = count > (SIZE_MAX - 9) / 10 ? SIZE_MAX : count * 10 + take_digit(&decimal);
	*ret = count;
	return true;
}
