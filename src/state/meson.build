gui_sources += files(
  'hl-document-comparing.c',
  'hl-document.c',
  'hl-job.c',
  'hl-opener.c',
  'hl-preferences.c',
  'hl-session.c',
  'hl-trail.c',
)
