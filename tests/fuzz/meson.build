# scripts/fuzz builds this with libFuzzer. In any other build, it replays files.
has_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')
executable(
  'fuzz',
  'api.c',
  'backup.c',
  'data.c',
  'definition.c',
  'evaluate.c',
  'names.c',
  'rewriting.c',
  'schema.c',
  'settings.c',
  'stage.c',
  'target.c',
  'wire.c',
  '../language/doubles.c',
  # Alone, since the libraries that hold these would take long to build.
  '../../client/providers/aws/xml.c',
  '../../fs/options.c',
  has_libfuzzer ? [] : 'replay.c',
  link_args: has_libfuzzer ? '-fsanitize=fuzzer' : [],
  dependencies: [api, copy],
)
