# Defines `limbsmith`, the generator's command, and `widths` with each one's `field_shapes`.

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
  configuration: {'PYTHON': python.full_path(), 'PACKAGE_PARENT': meson.current_source_dir()},
)
limbsmith = [python, launcher]

requested = ','.join(get_option('words'))
listing = run_command(limbsmith, '_fields', '--words=' + requested, check: false)
if listing.returncode() != 0
  error('-Dwords:', listing.stderr().strip().replace('limbsmith: ', ''))
endif
widths = []
field_shapes = {}
foreach line : listing.stdout().strip().split('\n')
  items = line.split()
  if items.length() == 1
    max_words = items[0]
  else
    widths += items[0]
    field_shapes += {items[0]: items}
  endif
endforeach

package_parent = get_option('prefix') / get_option('datadir') / 'limbsmith'
package_folder = package_parent / 'limbsmith'
install_subdir('limbsmith',
  install_dir: package_parent,
  exclude_directories: ['__pycache__'],
)
install_data(
  configure_file(
    input: 'launcher.py.in',
    output: 'installed_launcher',
    configuration: {'PYTHON': python.full_path(), 'PACKAGE_PARENT': package_parent},
  ),
  rename: 'limbsmith',
  install_dir: get_option('bindir'),
)
