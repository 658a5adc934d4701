#include "core/api/http/throttle.h"

#include "core/base/thread.h"

enum {
	SLOTS_PER_ADDRESS = 8
};

static uint64_t count(struct esc_failure_count *entry, uint64_t address, int64_t now) {
	if (entry->address != address || entry->ends <= now)
		*entry = (struct esc_failure_count){ .address = address,
						     .ends = now + ESC_THROTTLE_WINDOW };
	return ++entry->count;
}

static uint64_t weight(const struct esc_failure_count *entry, int64_t now) {
	return entry->ends > now ? entry->count : 0;
}

/* When the table is full, the address with the fewest failures is forgotten. */
static struct esc_failure_count *find_slot(struct esc_throttle *throttle, uint64_t address,
					   int64_t now) {
	struct esc_failure_count *lightest = &throttle->addresses[address % ESC_THROTTLE_ADDRESSES];
	for (size_t i = 0; i < SLOTS_PER_ADDRESS; i++) {
		struct esc_failure_count *entry =
			&throttle->addresses[(address + i) % ESC_THROTTLE_ADDRESSES];
		if (entry->address == address)
			return entry;
		if (weight(entry, now) < weight(lightest, now))
			lightest = entry;
	}
	return lightest;
}

struct esc_throttle_result esc_throttle_count(struct esc_throttle *throttle, uint64_t address,
					      int64_t now) {
	ESC_LOCKED(&throttle->mutex);
	struct esc_failure_count *entry = find_slot(throttle, address, now);
	uint64_t failures = count(entry, address, now);
	return (struct esc_throttle_result){
		failures > ESC_FAILED_LOGINS_MAX ? entry->ends - now : 0,
		failures <= ESC_FAILED_LOGINS_MAX + 1 &&
			count(&throttle->audited, 0, now) <= ESC_FAILED_LOGINS_AUDITED_MAX,
	};
}
