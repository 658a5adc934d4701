/* parse_yaml FILE: has libyaml produce every event, and does nothing with them. */
#include <err.h>
#include <stdbool.h>
#include <yaml.h>

int main(int argc, char **argv) {
	FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
	yaml_parser_t parser;
	if (!file || !yaml_parser_initialize(&parser))
		errx(EXIT_FAILURE, "usage: parse_yaml FILE");
	yaml_parser_set_input_file(&parser, file);
	for (bool ended = false; !ended;) {
		yaml_event_t event;
		if (!yaml_parser_parse(&parser, &event))
			errx(EXIT_FAILURE, "%s", parser.problem);
		ended = event.type == YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	return fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
