rotation_sources = files(
  'cron.c',
  'history.c',
  'hold.c',
  'journal.c',
  'rotate.c',
  'schedule.c',
  'schedule_note.c',
  'schedule_run.c',
  'scheduler.c',
)
service_needs += jansson
