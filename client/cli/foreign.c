#include "client/cli/foreign.h"

const struct esc_flag_spec esc_flag_allow_foreign = {
	"allow-foreign-owner", 0, NULL,
	"accept environments owned by neither you nor the project's owner"
};

enum esc_foreign esc_cli_foreign(const struct esc_cli *cli, enum esc_foreign otherwise) {
	return esc_cli_switch(cli, &esc_flag_allow_foreign) ? ESC_FOREIGN_ALLOWED : otherwise;
}
