/* Prints an author stamp, which says who did something and when, as esc shows it. */
#include "client/cli/print/print.h"

#include <stdio.h>

const struct esc_flag_spec esc_flag_utc = { .name = "utc", .help = "use UTC, and not local time" };

struct esc_stamp_text esc_stamp_when(const struct esc_cli *cli, struct esc_author_stamp stamp) {
	struct timespec time = esc_timespec(ESC_MAX(stamp.time, 0));
	bool utc = esc_cli_switch(cli, &esc_flag_utc);
	struct tm parts = { 0 };
	char clock[64] = "", zone[64] = "+0000 UTC", fraction[32];
	tzset();
	(utc ? gmtime_r : localtime_r)(&time.tv_sec, &parts);
	strftime(clock, sizeof(clock), "%F %T", &parts);
	if (!utc)
		strftime(zone, sizeof(zone), "%z %Z", &parts);
	int len = snprintf(fraction, sizeof(fraction), ".%09ld", time.tv_nsec);
	while (len > 0 && esc_is_one_of(fraction[len - 1], "0."))
		len--;
	struct esc_stamp_text when;
	snprintf(when.text, sizeof(when.text), "%s%.*s %s", clock, len, fraction, zone);
	return when;
}

struct esc_stamp_text esc_stamp_who(struct esc_author_stamp stamp) {
	struct esc_stamp_text who;
	snprintf(who.text, sizeof(who.text), "%s <%s>", esc_account_full_name(stamp.uid).text,
		 esc_account_name(ESC_USER, stamp.uid).text);
	return who;
}

void esc_stamp_write(struct esc_buf *buf, const struct esc_cli *cli,
		     struct esc_author_stamp stamp) {
	esc_buf_printf(buf, "Last updated at %s by %s\n", ESC_WHEN(cli, stamp), ESC_WHO(stamp));
}

void esc_stamp_tabulate(struct esc_table *table, const struct esc_cli *cli,
			struct esc_author_stamp stamp) {
	esc_table_add(table, esc_str_of(ESC_WHEN(cli, stamp)));
	esc_table_add(table, esc_str_of(ESC_WHO(stamp)));
}

void esc_stamp_write_json(struct esc_json_writer *out, const char *time_key, const char *role,
			  struct esc_author_stamp stamp) {
	char key[32];
	esc_out_time(out, time_key, stamp.time);
	snprintf(key, sizeof(key), "%sLogin", role);
	esc_out_text(out, key, esc_account_name(ESC_USER, stamp.uid).text);
	snprintf(key, sizeof(key), "%sName", role);
	esc_out_text(out, key, esc_account_full_name(stamp.uid).text);
}
