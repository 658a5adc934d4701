/* What routes.c leads to, by the file that it is in. */
#pragma once

#include "core/api/rest/call.h"

/* listing.c */
esc_rest_route esc_rest_list_environments, esc_rest_list_referrers;

/* environment.c */
esc_rest_route esc_rest_create, esc_rest_clone, esc_rest_delete;
esc_rest_route esc_rest_head, esc_rest_get, esc_rest_decrypt, esc_rest_save;
esc_rest_route esc_rest_get_settings, esc_rest_change_settings;

/* open.c; where the path names only an org, the definition is the request's body */
esc_rest_route esc_rest_open, esc_rest_read, esc_rest_check;

/* version.c */
esc_rest_route esc_rest_list_revisions, esc_rest_retract;
esc_rest_route esc_rest_list_tags, esc_rest_get_tag, esc_rest_create_tag, esc_rest_move_tag,
	esc_rest_delete_tag;

/* label.c: the API's environment tags */
esc_rest_route esc_rest_list_labels, esc_rest_get_label, esc_rest_create_label,
	esc_rest_change_label, esc_rest_delete_label;

/* rotation.c */
esc_rest_route esc_rest_rotate, esc_rest_list_rotations;

/* schedule.c */
esc_rest_route esc_rest_list_schedules, esc_rest_get_schedule, esc_rest_set_schedule,
	esc_rest_delete_schedule, esc_rest_pause, esc_rest_resume, esc_rest_list_runs;

/* audit.c */
esc_rest_route esc_rest_list_events;
