/* The handler of each route in routes.c, listed by file. */
#pragma once

#include "core/api/esc/call.h"

/* listing.c */
esc_api_route esc_api_list_environments, esc_api_list_referrers;

/* environment.c */
esc_api_route esc_api_create, esc_api_clone, esc_api_delete;
esc_api_route esc_api_head, esc_api_get, esc_api_decrypt, esc_api_save;
esc_api_route esc_api_get_settings, esc_api_change_settings;

/* open.c; where the path names only an org, the definition is the request's body */
esc_api_route esc_api_open, esc_api_read, esc_api_check;

/* version.c */
esc_api_route esc_api_list_revisions, esc_api_retract;
esc_api_route esc_api_list_tags, esc_api_get_tag, esc_api_create_tag, esc_api_move_tag,
	esc_api_delete_tag;

/* label.c: the API's environment tags */
esc_api_route esc_api_list_labels, esc_api_get_label, esc_api_create_label, esc_api_change_label,
	esc_api_delete_label;

/* rotation.c */
esc_api_route esc_api_rotate, esc_api_list_rotations;

/* schedule.c */
esc_api_route esc_api_list_schedules, esc_api_get_schedule, esc_api_set_schedule,
	esc_api_delete_schedule, esc_api_pause, esc_api_resume, esc_api_list_runs;

/* audit.c */
esc_api_route esc_api_list_events;
