"""The ways to multiply. Each module here holds one subclass of Field, and is found by itself."""

import importlib
import pkgutil

from limbsmith.field import Field

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

_KINDS: list[type[Field]] = list(Field.__subclasses__())
_KINDS += [variant for kind in _KINDS for variant in kind.__subclasses__()]
STRATEGIES = {kind.strategy: kind for kind in sorted(_KINDS, key=lambda kind: kind.strategy)}


def fields_for(words: int) -> list[Field]:
    return [field for kind in STRATEGIES.values() for field in kind.serving(words)]
