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
meson.override_find_program('limbsmith', launcher)

listing = run_command(limbsmith, '_fields', '--words=' + ','.join(get_option('words')),
                      '--strategy=' + get_option('strategy'), check: false)
if listing.returncode() != 0
  error('cannot plan the kernels for -Dwords and -Dstrategy:', listing.stderr().strip().replace('limbsmith: ', ''))
endif
widths = []
planned_images = []
caches = ['__pycache__']
foreach line : listing.stdout().strip().split('\n')
  items = line.split()
  attributes = {}
  foreach index : range(1, items.length())
    item = items[index]
    if items[0] == 'sources'
      import('fs').read('limbsmith' / item)  # so that Meson configures again when it changes
      caches += import('fs').parent(item) / '__pycache__'
    elif items[0] == 'catalogue'
      import('fs').read(meson.project_source_root() / 'templates' / item)
    elif items[0] == 'image'
      attributes += {item.split('=')[0]: item.split('=')[1]}
    elif index == 1
      max_words = item
    else
      widths += item
    endif
  endforeach
  planned_images += items[0] == 'image' ? [attributes] : []
endforeach

# Prints the way from one folder to another. Installed files find each other by such paths alone, so
# that the tree can be moved.
relative_path = [
  python, '-c', 'import os, sys; print(os.path.relpath(sys.argv[2], sys.argv[1]), end="")',
]

package_parent = get_option('prefix') / get_option('datadir') / 'limbsmith'
package_folder = package_parent / 'limbsmith'
install_subdir('limbsmith',
  install_dir: package_parent,
  exclude_directories: caches,
)
install_data(
  configure_file(
    input: 'launcher.py.in',
    output: 'installed_launcher',
    configuration: {
      'PYTHON': python.full_path(),
      'PACKAGE_PARENT': run_command(relative_path, bindir, package_parent, check: true).stdout(),
    },
  ),
  rename: 'limbsmith',
  install_dir: bindir,
)
