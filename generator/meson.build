# Defines `limbsmith`, the generator's command.

# Meson's own Python comes first, since a distribution's packages install into that one.
python = import('python').find_installation(modules: ['jinja2'], required: false)
if not python.found()
  python = import('python').find_installation('python3', modules: ['jinja2'])
endif
if python.language_version().version_compare('<3.11')
  error('the generator needs Python 3.11 or later, not', python.language_version())
endif

launcher = configure_file(
  input: 'launcher.py.in',
  output: 'limbsmith',
  configuration: {
    'PYTHON': python.full_path(),
    'PACKAGE_PARENT': meson.current_source_dir(),
    'HELPERS': '../apps',
  },
)
limbsmith = [python, launcher]
meson.override_find_program('limbsmith', launcher)

# Prints the way from one folder to another. Installed files find each other by such paths alone, so
# that the tree can be moved.
relative_path = [
  python, '-c', 'import os, sys; print(os.path.relpath(sys.argv[2], sys.argv[1]), end="")',
]

package_parent = get_option('prefix') / get_option('datadir') / 'limbsmith'
install_data(
  configure_file(
    input: 'launcher.py.in',
    output: 'installed_launcher',
    configuration: {
      'PYTHON': python.full_path(),
      'PACKAGE_PARENT': run_command(relative_path, bindir, package_parent, check: true).stdout(),
      'HELPERS': run_command(relative_path, bindir, helper_folder, check: true).stdout(),
    },
  ),
  rename: 'limbsmith',
  install_dir: bindir,
)
