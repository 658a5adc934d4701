/* Prints an author stamp, which says who did something and when, as esc shows it. */
#pragma once

#include "client/cli/common/cli.h"
#include "client/cli/print/table.h"
#include "core/lang/value/json.h"
#include "core/model/record.h"

extern const struct esc_flag_spec esc_flag_utc;

/* The results last to the end of the statement. */
#define ESC_WHEN(cli, stamp) (esc_stamp_when((cli), (stamp)).text)
#define ESC_WHO(stamp) (esc_stamp_who(stamp).text)

struct esc_stamp_text {
	char text[520];
};

/* `2024-04-18 12:42:18.02 -0700 PDT`, in local time unless --utc was given. */
struct esc_stamp_text esc_stamp_when(const struct esc_cli *cli, struct esc_author_stamp stamp);
/* `Name <login>`. */
struct esc_stamp_text esc_stamp_who(struct esc_author_stamp stamp);

/* The line `Last updated at TIME by WHO`. */
void esc_stamp_write(struct esc_buf *buf, const struct esc_cli *cli, struct esc_author_stamp stamp);
/* Two cells: when, and who. */
void esc_stamp_tabulate(struct esc_table *table, const struct esc_cli *cli,
			struct esc_author_stamp stamp);
/* Three members: the time, and the role with `Login` and with `Name`. */
void esc_stamp_write_json(struct esc_json_writer *out, const char *time_key, const char *role,
			  struct esc_author_stamp stamp);
