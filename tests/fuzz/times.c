/* Times, as a service sends them and as a user types them. */
#include <time.h>

#include "client/cli/common/io.h"
#include "core/base/clock.h"
#include "tests/fuzz/target.h"

/* Both readers take a whole second as it is usually written. */
static void require_reads_back(int64_t time) {
	char text[32];
	struct tm parts;
	REQUIRE(gmtime_r(&(time_t){ time / ESC_SECOND }, &parts));
	REQUIRE(strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts));
	int64_t again;
	REQUIRE(esc_time_parse_exactly(esc_str_of(text), &again) && again == time);
	REQUIRE(esc_parse_time(text, false, &again) && again == time);
}

/* Where more than one reader takes a text, they agree to the second. */
TARGET(time) {
	const char *text = esc_arena_copy(arena, input).ptr;
	int64_t near, exact, typed, local;
	bool is_time = esc_time_parse(input, &near), is_typed = esc_parse_time(text, true, &typed);
	REQUIRE(esc_parse_time(text, false, &local) == is_typed);
	if (is_time) {
		REQUIRE(near > 0 && near <= INT64_MAX / 2);
		require_reads_back(near);
	}
	if (!esc_time_parse_exactly(input, &exact))
		return;
	REQUIRE(is_time && (near == exact || (near < exact && exact > INT64_MAX / 2)));
	/* The last second that nanoseconds can count has no room for a fraction. */
	if (is_typed && exact < INT64_MAX - ESC_SECOND)
		REQUIRE(typed == local && typed >= exact && typed - exact < ESC_SECOND);
}
