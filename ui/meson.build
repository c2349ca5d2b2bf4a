resource_list = configure_file(
  input: 'hotline.gresource.xml.in',
  output: 'hotline.gresource.xml',
  configuration: {'app_id': app_id, 'path': resource_path},
)

resources = gnome.compile_resources('hl-resources', resource_list, source_dir: ['.', '../data'])
