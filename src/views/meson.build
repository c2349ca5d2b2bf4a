gui_sources += files(
)
