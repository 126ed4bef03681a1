"""Which files Python and the allowed libraries need, leaving out everything installed beside them."""

import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

_SYSTEM = ("/dev/urandom", "/etc/ld.so.cache", "/etc/localtime")
_SITE_NAMES = ("site-packages", "dist-packages")
# Plots and progress bars, with what they import. They are not imported until a student's code needs them.
_ON_DEMAND = """
    matplotlib mpl_toolkits pylab tqdm
    PIL contourpy cycler dateutil fontTools kiwisolver packaging pyparsing six
""".split()  # noqa: SIM905


def readable_paths(secret: list[Path]) -> set[Path]:
    """Lists them, once the libraries are imported. Nothing at or under a `secret` path is opened whole."""
    stdlib = Path(sysconfig.get_path("stdlib")).resolve()
    package = Path(__file__).resolve().parents[2]
    sites = [Path(entry).resolve() for entry in sys.path if Path(entry).name in _SITE_NAMES]
    closed = [*secret, package, *sites, *(stdlib / name for name in _SITE_NAMES)]
    paths = {Path(name) for name in _SYSTEM}
    for name, module in list(sys.modules.items()):
        if "." not in name and name not in sys.stdlib_module_names and name != package.name:
            for folder in map(Path, getattr(module, "__path__", ())):
                paths |= set(_open_parts(folder, [*secret, package], set()))
                paths.add(folder.with_name(f"{folder.name}.libs"))
    for spec in filter(None, map(PathFinder.find_spec, _ON_DEMAND)):
        for place in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
            paths |= set(_open_parts(place, [*secret, package], set()))
            paths.add(place.with_name("pillow.libs" if spec.name == "PIL" else f"{spec.name}.libs"))
    with open("/proc/self/maps") as maps:
        shared_objects = {Path(line.split(maxsplit=5)[-1].strip()) for line in maps if ".so" in line}
    for folder in {stdlib, *(path.parent for path in shared_objects)}:
        if folder == stdlib or not any(folder.is_relative_to(path) for path in closed):
            paths |= set(_open_parts(folder, closed, set()))
    return {path for path in paths if path.exists()}


def _open_parts(path: Path, closed: list[Path], seen: set[Path]) -> Iterator[Path]:
    """`path` itself if nothing closed lies under it, and otherwise the parts of it that are clear."""
    path = path.resolve()
    if path in closed or path in seen:
        return
    seen.add(path)
    if not any(str(other).startswith(f"{path}/") and other.exists() for other in closed):
        yield path
        return
    for part in path.iterdir():
        if not part.is_symlink():
            yield from _open_parts(part, closed, seen)
