#include "core/api/http/throttle.h"

#include "core/base/lock.h"

enum {
	PLACES_PER_ADDRESS = 8
};

static uint64_t count(struct esc_tally *tally, uint64_t address, int64_t now) {
	if (tally->address != address || tally->ends <= now)
		*tally =
			(struct esc_tally){ .address = address, .ends = now + ESC_THROTTLE_WINDOW };
	return ++tally->count;
}

static uint64_t weight(const struct esc_tally *tally, int64_t now) {
	return tally->ends > now ? tally->count : 0;
}

/* When the table is full, the address with the fewest failures is forgotten. */
static struct esc_tally *place_of(struct esc_throttle *throttle, uint64_t address, int64_t now) {
	struct esc_tally *lightest = &throttle->addresses[address % ESC_THROTTLE_ADDRESSES];
	for (size_t i = 0; i < PLACES_PER_ADDRESS; i++) {
		struct esc_tally *tally =
			&throttle->addresses[(address + i) % ESC_THROTTLE_ADDRESSES];
		if (tally->address == address)
			return tally;
		if (weight(tally, now) < weight(lightest, now))
			lightest = tally;
	}
	return lightest;
}

struct esc_verdict esc_throttle_count(struct esc_throttle *throttle, uint64_t address,
				      int64_t now) {
	ESC_LOCKED(&throttle->mutex);
	struct esc_tally *tally = place_of(throttle, address, now);
	uint64_t failures = count(tally, address, now);
	return (struct esc_verdict){
		failures > ESC_FAILED_LOGINS_MAX ? tally->ends - now : 0,
		failures <= ESC_FAILED_LOGINS_MAX + 1 &&
			count(&throttle->audited, 0, now) <= ESC_FAILED_LOGINS_AUDITED_MAX,
	};
}
