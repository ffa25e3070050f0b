# Defines `limbsmith`, the generator's command, `widths`, and the `planned_images` for them.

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

listing = run_command(limbsmith, '_fields', '--words=' + ','.join(get_option('words')),
                      '--strategy=' + get_option('strategy'), check: false)
if listing.returncode() != 0
  error('-Dwords or -Dstrategy:', listing.stderr().strip().replace('limbsmith: ', ''))
endif
widths = []
planned_images = []
foreach line : listing.stdout().strip().split('\n')
  attributes = {}
  foreach item : line.split()
    if item.contains('=')
      attributes += {item.split('=')[0]: item.split('=')[1]}
    elif is_variable('max_words')
      widths += item
    else
      max_words = item
    endif
  endforeach
  planned_images += attributes == {} ? [] : [attributes]
endforeach
# Meson configures again when a file that it has read changes.
import('fs').read('limbsmith/measurements.csv')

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
