/* Prints tables, accounts and author stamps (who did something, and when) as esc does. A table's
 * cells live in its arena. Only the main thread calls. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/lang/value/json.h"
#include "core/model/record.h"
#include "core/model/user.h"

enum {
	ESC_TABLE_COLUMNS_MAX = 5
};

struct esc_table {
	struct esc_arena *arena;
	struct {
		const char *heading; /* NULL after the last */
		bool is_numeric;
	} columns[ESC_TABLE_COLUMNS_MAX];
	struct esc_str *cells;
	size_t count;
};

/* Copies the next cell, which must be printable. They go row by row. */
void esc_table_add(struct esc_table *table, struct esc_str cell);
/* Writes nothing if there are no rows. */
void esc_table_write(struct esc_buf *buf, const struct esc_table *table);

/* The name or, if there is none that is printable, the number. */
struct esc_user_name esc_account_name(enum esc_account_kind kind, uint32_t id);
/* What the user database or a service calls the person, or else the login. */
struct esc_user_name esc_account_full_name(uid_t uid);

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
