escfs(1)

# NAME

escfs - environments of configuration and secrets, as files

# SYNOPSIS

*escfs* _command_ [_flags_] [_operands_]

# DESCRIPTION

escfs stores configuration and secrets, and shows them to programs as ordinary files. If you
are new to it, start with *escfs-tutorial*(7).

Save a definition, tag it, mount the store, and read a value:

```
escfs env init myorg/app/prod -f prod.yaml
escfs env version tag myorg/app/prod@stable
mkdir /esc && escfs mount /esc
cat /esc/myorg/app/prod/@stable/db/password
```

Move the tag back to revision 2, and read the value without a mount:

```
escfs env version tag myorg/app/prod@stable @2
escfs open myorg/app/prod@stable db.password -f string
```

The manual uses these terms:

[[ *environment*
:< a named set of values, which may import other environments
|  *definition*
:  the YAML text of an environment; see *escfs-language*(5)
|  *revision*
:  one saved definition, which has a number and never changes
|  *tag*
:  a movable name for a revision, set by *env version tag*
|  *label*
:  a name and a value on a whole environment, set by *env tag*
|  *store*
:  the database or service that holds the environments
|  *mount*
:  a directory that shows the environments as files; see *escfs-tree*(5)
|  *provider*
:  a function that fetches values from elsewhere; see *escfs-providers*(7)
|  *lease*
:  a provider's result, which is cached for a limited time

The commands follow the grammar of Pulumi's *esc*. escfs is independent of Pulumi.

# COMMANDS

[[ *Page*
:< *Commands*
|  *escfs-edit*(1)
:  *env init*, *env edit*, *env set*, *env rm*, *env import*, *env encrypt*, *env provider*
|  *escfs-open*(1)
:  *open*, *env open*, *env get*, *env diff*
|  *escfs-run*(1)
:  *run*, *env run*
|  *escfs-apply*(1)
:  *apply*, *eval*
|  *escfs-manage*(1)
:  *env ls*, *env clone*, *env settings*, *env tag*, *env referrer*, *env flush*
|  *escfs-version*(1)
:  *env version*
|  *escfs-access*(1)
:  *env access*
|  *escfs-audit*(1)
:  *audit*
|  *escfs-mount*(1)
:  *mount*, *unmount*, *status*
|  *escfs-watch*(1)
:  *watch*, *export*
|  *escfs-serve*(1)
:  *serve*
|  *escfs-token*(1)
:  *token*
|  *escfs-login*(1)
:  *login*, *logout*
|  *escfs-key*(1)
:  *key*
|  *escfs-backup*(1)
:  *backup*, *restore*, *migrate*
|  *escfs-check*(1)
:  *check*
|  *escfs-upgrade*(1)
:  *upgrade*
|  *escfs-rotation*(7)
:  *env rotate*, *env schedule*
|  *escfs-oidc*(7)
:  *oidc*

This page describes the remaining three:

*help* [_command_]
	Lists the commands, or shows one command's flags and names its manual page.

*version*
	Prints the version of escfs.

*completion* bash|zsh|fish
	Prints a script that completes commands, flags, environments and tags. The script calls
	the _escfs_ on your PATH, and never creates a store or a key. Installing escfs puts all
	three scripts where the shells look for them. Otherwise, add the line for your shell to
	its startup file:

```
source <(escfs completion bash)
source <(escfs completion zsh)    # after compinit
escfs completion fish | source
```

# OPTIONS

A flag may stand anywhere before *--*, written as *--flag* _value_ or *--flag=*_value_. A flag
that takes one value may be given only once.

*--store* _STORE_
	The store to use; see STORES.

*-v*, *--verbose*
	Prints on standard error what the command is doing: which configuration and store it
	uses, and each operation, import, HTTP request and provider call, with its outcome. It
	never prints a value, a token or a URL's query. It also leaves out the path of a
	provider's request, which may be made from a secret. With *run* and *watch*, give it
	before the command to run.

*-h*, *--help*
	The same as *escfs help*.

*--version*
	The same as *escfs version*.

Many commands also take these:

*--env* _REF_
	Names the environment, in place of a first operand that is a _REF_.

*--output* text|json
	Chooses between text and JSON.

*--utc*
	Uses UTC instead of local time. Times in JSON are always RFC 3339 in UTC.

*--pager* _command_
	The shell command that shows text on a terminal. The default is *PAGER*, or else
	*less -R -F* if it is installed. An empty command means no pager.

# NAMING AN ENVIRONMENT

A _REF_ is _org_/_project_/_env_, optionally followed by *@*_tag_ or *@*_revision_. The default
is the tag *latest*, which always names the newest revision.

[[ *Name*
:< *Rule*
|  org
:  3 to 40 letters, digits, \_ and -, with a letter or digit at each end
|  project, env
:  1 to 100 letters, digits, \_, . and -, not starting with a dot; an env may not be named _open_ or _yaml_
|  tag
:  up to 128 letters, digits, \_, . and -, not starting with a digit

You can shorten a _REF_ to _project_/_env_ or _env_. The org is then your login name, unless
the store is a service that names another org, and a missing project is _default_. _a_/_env_
also finds _a_/default/_env_, with a warning.

# STORES

A _STORE_ has one of four forms:

_DIR_
	An SQLite database in that directory, for one machine.

*etcd+https://*_HOST_:_PORT_[,...]/_PREFIX_
	etcd, for many machines; see *escfs-etcd*(7).

*unix:*_PATH_
	*escfs serve* on this machine; see *escfs-serve*(1).

*https://*_HOST_
	*escfs serve* or Pulumi Cloud; see *escfs-login*(1) and *escfs-cloud*(7).

escfs uses the first of these that applies:

. *--store*
. *ESCFS_STORE*
. *store* in _config.yaml_
. for a user other than root, *unix:/run/escfs.sock* if that socket exists
. the default directory under FILES

In the store behind that socket, only root and the store's owner can create an org. Until
one of them has, other users can create nothing there. To get a store of your own instead,
give *--store* _DIR_.

A directory store and an etcd store need the master key. The first command that can create
something, such as *env init*, *apply*, *mount* or *serve*, creates the store and the key. A
command that only reads, or has *--dry-run*, creates neither and says that there is no store.

Any number of processes may use a directory store at once. To copy one, use *escfs backup*.

# EXIT STATUS

[[ 0
:< success
|  1
:  any failure other than a usage error
|  2
:  a usage error: the command line is not valid

A problem in a definition is printed on standard error as _FILE_:_LINE_:_COLUMN_, with the
source line.

# ENVIRONMENT

*ESCFS_STORE*
	The store, unless *--store* is given.

*ESCFS_CONFIG_DIR*
	The configuration directory; see FILES.

*NO_COLOR*, *TERM*
	Colour is used only on a terminal. It is turned off if *NO_COLOR* is set and not empty,
	or if *TERM* is _dumb_.

*PAGER*
	The pager, unless *--pager* is given.

*PULUMI_ACCESS_TOKEN*
	The token for a service.

*PULUMI_SKIP_CONFIRMATIONS*
	If _1_ or _true_, acts as *--yes*.

# FILES

[[ *Directory*
:[ *For root*
:< *For other users*
|  store
:  /var/lib/escfs
:  $XDG_DATA_HOME/escfs, else ~/.local/share/escfs
|  configuration
:  /etc/escfs
:  $XDG_CONFIG_HOME/escfs, else ~/.config/escfs
|  state of this host
:  /var/lib/escfs-remote
:  $XDG_STATE_HOME/escfs, else ~/.local/state/escfs

If you choose another configuration directory, the state of this host is kept in its _state/_.
The configuration directory holds:

_master.key_
	The master key, which is created with the first store. *Keep a copy apart from the
	store*, because nothing in a store can be read without it. *escfs-key*(1) describes other
	places to keep it.

_config.yaml_
	Optional settings; see *escfs-config*(5).

_providers/_
	Optional plug-ins; see *escfs-plugins*(7).

A file that holds a token, a password, credentials or the master key must be UTF-8, or UTF-16
with a byte order mark. Certificates and their keys must be PEM, in ASCII.

# SPECIAL CASES

[[ *Case*
:< *Result*
|  a store on a network file system
:  It is refused.
|  a store in a newer format than this escfs knows
:  It is refused; see *escfs-upgrade*(1).
|  a store on a full or read-only disk
:  It can be listed and backed up, but not changed. Commands show no values, because they cannot record that in the audit log.
|  a mount or a server on such a disk
:  It serves until its audit buffer is full, and writes the buffer out when it can. If it ends first, the log gets a _gap_.
|  a damaged item
:  Whatever needs the item fails. *escfs-check*(1) names the damage, and can set it aside.
|  a damaged index
:  A name may seem not to exist. *escfs-check*(1) finds this too.
|  a directory store that has lost its latest changes
:  It does not open; see *escfs-check*(1).
|  *--draft*, *env open-request*, *env webhook*
:  Drafts, approval requests and webhooks are not supported. The command says so, and exits with 1.

# SEE ALSO

*escfs-tutorial*(7), *escfs-tree*(5), *escfs-language*(5), *escfs-config*(5),
*escfs-recipes*(7), *escfs-security*(7), *escfs-changes*(7), *escfs-differences*(7),
*escfs-performance*(7), *escfs-architecture*(7)
