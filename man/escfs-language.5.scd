escfs-language(5)

# NAME

escfs-language - the language of environment definitions

# SYNOPSIS

```
description: The checkout service in production
imports:
  - infra/db@stable
values:
  db:
    password:
      fn::secret: correct horse
  environmentVariables:
    DATABASE_URL: postgres://app:${db.password}@${db.host}/shop
```

# DESCRIPTION

A definition is one YAML mapping, in the language of Pulumi ESC. It evaluates to
an object. An error in it, or in anything it imports, fails the whole
environment; a warning does not.

*description*
	A string without references. It is not part of the result.

*imports*
	A list of environments to build on.

*values*
	A mapping from names to expressions. The names *imports*, *context* and
	*environments* are reserved.

All three are optional. Other top-level keys, and further YAML documents, are
ignored with a warning, but see *WHAT A SAVE REFUSES*.

# VALUES

A value is null, a boolean, a number, a string, an array or an object. Strings
are bytes, and may hold NUL. Keys are strings, and their order has no meaning.

Only *true* and *false* are booleans: *yes* and *off* are strings. An unquoted
number is normalized, so *1.10* reads back as *1.1* and *0123* as *83*. A save
refuses to add such a number; quote the text to keep it.

YAML aliases, duplicate keys, *.inf* and *.nan* are errors. *<<* is an ordinary
key. The text is UTF-8, or UTF-16 with a byte order mark. In double quotes, a
surrogate pair of JSON's escapes is one character.

# REFERENCES

In a string, *${*_path_*}* refers to another value and *$$* stands for *$*. A
path is made of names, indexes and quoted keys: *${db.hosts[0]["a.b"]}*. Inside
YAML's *[...]* or *{...}*, a string with a reference needs quotes.

A string that is exactly one reference gives the value itself. Otherwise each
reference is converted as by *fn::toString*.

A path sees the environment it is written in, merged over its imports, and never
an importer. References may point forwards, but not in a circle. Three first
steps are built in:

*${imports["*_project_*/*_name_*"]}*
	The result of a direct import. Use it to extend an inherited value.

*${environments.*_project_*.*_name_*}*
	The result of any environment, without merging it.

*${context}*
	*currentEnvironment.name* and *rootEnvironment.name*. In a store, also
	*pulumi.organization.login*, *pulumi.openDuration* and *pulumi.user.login*,
	which through a mount is the user who mounted.

# IMPORTS

An entry is _project_*/*_name_, with an optional *@*_tag_ or *@*_revision_.
Imports are merged in order, and *values* over them all. Write
_project_*/*_name_*: {merge: false}* to load one without merging it.

Two objects merge key by key. In any other pair the later value replaces the
earlier: arrays are never combined, and null deletes nothing. An object that has
replaced a non-object does not merge with anything earlier.

# FUNCTIONS

A call is a mapping whose only key names the function. Arguments are not
converted: a number where a string is due is an error.

*fn::secret:* _string_
	A secret. The string holds no references. Saving replaces it by
	*{ciphertext: ...}* and changes nothing else in the text. Whatever is
	computed from a secret is secret, except the result of a provider.

*fn::join:* [_delimiter_, _strings_]++
*fn::split:* [_delimiter_, _string_]
	An empty delimiter splits into characters.

*fn::concat:* [_array_, ...]
	The items of all the arrays.

*fn::toBase64:* _string_++
*fn::fromBase64:* _string_
	The standard alphabet, with padding.

*fn::toJSON:* _value_++
*fn::fromJSON:* _string_
	Keys are written in byte order. Numbers keep their spelling.

*fn::toYAML:* _value_
	Block style with an indent of 2, keys in byte order.

*fn::toString:* _value_
	A scalar's text, which for null is empty. An array gives *"a","b"* and an
	object *"key"="value"*.

*fn::urlEncode:* _string_
	Percent-encodes every byte but letters, digits and *-.\_~*. Use it for a
	password inside a URL.

*fn::final:* _value_
	The value. An importer that overrides it gets a warning, and the value
	stays.

*fn::validate:* {schema: _schema_, value: _value_}
	The value, if it fits the schema. See *SCHEMAS*.

*fn::open::*_provider_*:* _inputs_++
*fn::open:* {provider: _name_, inputs: _inputs_}
	What the provider returns. Checking a definition calls no provider, and
	shows the result as *[unknown]*.

*fn::rotate::*_rotator_*:* {inputs: _inputs_, state: _state_}++
*fn::rotate:* {provider: _name_, inputs: _inputs_, state: _state_}
	A credential that can be rotated. Rotating writes the new *state* into the
	definition, with its secrets encrypted.

# SCHEMAS

A schema is *true*, *false*, or an object with these JSON Schema keywords.
Others are ignored.

Any value
	*type* (one of *string*, *number*, *boolean*, *array*, *object*, *"null"*),
	*const*, *enum*, *anyOf*, *oneOf*, *$defs*, *$ref* (only *#/$defs/*_name_).

Numbers
	*minimum*, *maximum*, *exclusiveMinimum*, *exclusiveMaximum*, *multipleOf*.
	The arithmetic is decimal and exact.

Strings
	*minLength* and *maxLength*, in bytes; *pattern*, in RE2's syntax.

Arrays
	*prefixItems*, *items*, *minItems*, *maxItems*, *uniqueItems*.

Objects
	*properties*, *additionalProperties*, *required*, *dependentRequired*,
	*minProperties*, *maxProperties*.

# KEYS THAT CONSUMERS READ

*environmentVariables*
	Each scalar member becomes a variable. Null gives an empty one.

*files*
	Each scalar member becomes a file, and the variable of that name holds its
	path.

A save warns of a new member of either that is an object or an array, since
consumers leave it out.

# WHAT A SAVE REFUSES

A save, by any way in, refuses to add text that would not mean what it seems to:

- A number that does not read back as typed: _1.10_, _01234_, _1234e56_, _0x1F_. Quote
  it, or write the number that it stands for. _1.0_ is only warned of, and so is a
  fraction that keeps every digit and gains an exponent, such as _0.00001_.
- A top-level key that is near a section's name, such as _value_; one that belongs
  under *values*, such as _environmentVariables_; any unknown one, if there are neither
  values nor imports; and a second *values*, in the same YAML document or a further one.
- A custom tag, such as _!secret_, or an anchor on a scalar. YAML drops both.
- An unquoted secret followed by _#rest_, which YAML takes for a comment. A comment
  with a space after its # is fine.
- _fn::secret_ with a wrong colon or space, which makes no secret.
- PEM text whose lines YAML would join.

Text that the latest revision already has, under the same keys, is accepted. So is
the exact text of one of the last 100 revisions, which is how a REST client rolls
back. Stored revisions, *eval*, *env clone*, *env version rollback*, *restore* and
*migrate* are not checked in this way.

# DIAGNOSTICS

```
prod.yaml:7:8: error: unknown key "hots" in "db"; did you mean "host"?
      url: ${db.hots}
           ^
```

A source line is cut where a secret may start. For an import that the reader may
not see, only the position and the kind of problem are shown. At most 100 errors
and 100 warnings are listed.

# LIMITS

[[ A definition
:> 16 MiB
|  Nesting of YAML or JSON
:  256 levels
|  Nesting of a result
:  512 levels
|  Imports within imports
:  256 levels
|  The memory of one evaluation
:  512 MiB
|  A result, with its references written out
:  512 MiB
|  The arguments of all of an evaluation's calls
:  1024 MiB
|  A provider's reply
:  16 MiB, and 30 s
|  Schemas within schemas, through $ref too
:  1024 levels
|  All of an evaluation's schema checks
:  50 million steps

The size of a value is its keys and text, and 8 bytes for each node. A chain of
references may be of any length.

# SEE ALSO

*escfs*(1), *escfs-differences*(7)
