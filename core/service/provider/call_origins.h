/* Whose a provider call is. Plug-ins and loopback are kept from foreign environments: those that
 * neither root nor the store's owner owns. */
#pragma once

#include "core/service/provider/program.h"

/* The foreign environments that declare a call or can choose any of its inputs, the declarer first.
 * Imports that have the declarer's owner are left out. Check the arena afterwards. */
struct esc_origins esc_call_foreign_origins(const struct esc_program *program,
					    const struct esc_call *call, struct esc_arena *arena);
