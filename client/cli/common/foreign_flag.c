#include "client/cli/common/foreign_flag.h"

const struct esc_flag_spec esc_flag_allow_foreign = {
	.name = "allow-foreign-owner",
	.help = "accept an owner other than you, root or the owner of the store or of a trusted "
		"project"
};

enum esc_foreign esc_cli_foreign(const struct esc_cli *cli, enum esc_foreign otherwise) {
	return esc_cli_switch(cli, &esc_flag_allow_foreign) ? ESC_FOREIGN_ALLOWED : otherwise;
}
