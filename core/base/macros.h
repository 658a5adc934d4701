/* General-purpose macros. */
#pragma once

#define ESC_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ESC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ESC_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Calls fn(&variable) when the variable leaves scope. Initialize the variable in its
 * declaration. */
#define ESC_AUTO(fn) __attribute__((cleanup(fn)))
#define ESC_PRINTF(string, first) __attribute__((format(printf, string, first), nonnull(string)))

/* A compiler barrier. It keeps stores in order for a process that may be killed between them and
 * leave its shared memory to another. */
#define esc_compiler_barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)
