/* Lists the variables that make a dynamic loader, a shell or an interpreter run other code. */
#include "core/format/variables.h"

/* A final asterisk stands for any ending. escfs-run(1) sums these up. */
static const char *const patterns[] = {
	/* Dynamic loaders, and libraries that load modules. */
	"LD_* DYLD_* GLIBC_TUNABLES GCONV_PATH GETCONF_DIR LOCPATH NLSPATH MALLOC_TRACE "
	"OPENSSL_CONF OPENSSL_CONF_INCLUDE OPENSSL_ENGINES OPENSSL_MODULES SASL_PATH KRB5_CONFIG "
	"GSS_MECH_CONFIG GIO_EXTRA_MODULES GIO_MODULE_DIR GTK_MODULES GTK_PATH QT_PLUGIN_PATH "
	"ASAN_OPTIONS LSAN_OPTIONS TSAN_OPTIONS UBSAN_OPTIONS",
	/* Where programs, their start-up files and their temporary scripts are. */
	"PATH HOME TMPDIR XDG_CONFIG_HOME XDG_CONFIG_DIRS XDG_DATA_HOME XDG_DATA_DIRS "
	"XDG_RUNTIME_DIR ESCFS_CONFIG_DIR PULUMI_HOME",
	/* Shells. */
	"BASH_* BASHOPTS SHELLOPTS SHELL ENV IFS CDPATH FPATH GLOBIGNORE EXECIGNORE ZDOTDIR "
	"PROMPT_COMMAND PROMPT PROMPT2 PROMPT3 PROMPT4 RPROMPT RPS1 PS0 PS1 PS2 PS3 PS4 MAILPATH "
	"NULLCMD READNULLCMD TMPPREFIX HISTFILE INPUTRC FCEDIT",
	/* Interpreters and virtual machines. */
	"PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONINSPECT PYTHONUSERBASE PYTHONWARNINGS "
	"PYTHONBREAKPOINT PYTHONEXECUTABLE PYTHONPLATLIBDIR PYTHONPYCACHEPREFIX PYTHON_PRESITE "
	"__PYVENV_LAUNCHER__ PYTEST_PLUGINS PYTEST_ADDOPTS",
	"PERL5* PERLLIB PERLIO PERLIO_DEBUG PERL_USE_UNSAFE_INC RUBYOPT RUBYLIB RUBYPATH RUBYSHELL "
	"RUBYGEMS_GEMDEPS GEM_HOME GEM_PATH GEMRC BUNDLE_GEMFILE BUNDLE_PATH",
	"NODE_OPTIONS NODE_PATH NODE_REPL_EXTERNAL_MODULE NODE_COMPILE_CACHE BUN_OPTIONS",
	"JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS JAVA_OPTIONS JAVA_OPTS JAVA_HOME "
	"CLASSPATH IBM_JAVA_OPTIONS OPENJ9_JAVA_OPTIONS MAVEN_OPTS GRADLE_OPTS ANT_OPTS SBT_OPTS "
	"CATALINA_OPTS",
	"DOTNET_STARTUP_HOOKS DOTNET_ADDITIONAL_DEPS DOTNET_ROOT CORECLR_* MONO_PATH PSModulePath",
	"PHPRC PHP_INI_SCAN_DIR LUA_INIT* LUA_PATH* LUA_CPATH* TCLLIBPATH TCL_LIBRARY AWKPATH "
	"AWKLIBPATH R_PROFILE* R_ENVIRON* R_LIBS* R_HOME ERL_FLAGS ERL_AFLAGS ERL_ZFLAGS ERL_LIBS "
	"ELIXIR_ERL_OPTIONS JULIA_LOAD_PATH JULIA_DEPOT_PATH GUILE_LOAD_PATH EMACSLOADPATH VIMINIT "
	"EXINIT",
	/* Commands that common tools hand to a shell. */
	"EDITOR VISUAL PAGER MANPAGER SYSTEMD_PAGER BROWSER LESSOPEN LESSCLOSE SSH_ASKPASS "
	"SUDO_ASKPASS RSYNC_RSH TAR_OPTIONS MAKEFLAGS GNUMAKEFLAGS MAKEFILES GOFLAGS RUSTC_WRAPPER",
	"GIT_CONFIG* GIT_SSH* GIT_ASKPASS GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_EXEC_PATH "
	"GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND GIT_TEMPLATE_DIR GIT_DIR",
};

/* Whether the name ends like a credential's. No loader reads such a variable, even LD_SDK_KEY. */
static bool names_credential(struct esc_str name) {
	const char *last = name.len ? memrchr(name.ptr, '_', name.len) : NULL;
	return last && !esc_str_starts(name, "BASH_FUNC_") &&
	       esc_str_is_among(esc_str_from(name, (size_t)(last - name.ptr)),
				"_KEY _TOKEN _SECRET _PASSWORD _ID");
}

static bool matches(struct esc_str name, struct esc_str pattern) {
	if (pattern.ptr[pattern.len - 1] != '*')
		return esc_str_eq(name, pattern);
	pattern.len--;
	return name.len >= pattern.len &&
	       esc_str_eq(esc_str_slice(name, 0, pattern.len), pattern) && !names_credential(name);
}

/* These only choose what npm prints. */
static bool is_npm_display_setting(struct esc_str name) {
	static const char *const settings[] = { "color",    "fund",    "loglevel",
						"progress", "unicode", "update_notifier" };
	for (size_t i = 0; i < ESC_COUNT(settings); i++)
		if (esc_str_is_nocase(name, settings[i]))
			return true;
	return false;
}

bool esc_variable_is_unsafe(struct esc_str name) {
	/* npm reads its settings in either case. */
	if (esc_str_starts_nocase(name, "npm_config_"))
		return !names_credential(name) &&
		       !is_npm_display_setting(esc_str_from(name, strlen("npm_config_")));
	for (size_t i = 0; i < ESC_COUNT(patterns); i++) {
		for (struct esc_str rest = esc_str_of(patterns[i]), pattern; rest.len;) {
			esc_str_cut(rest, ' ', &pattern, &rest);
			if (matches(name, pattern))
				return true;
		}
	}
	return false;
}
