"""Finds the student's own modules that their module imports, wherever they put them."""

import re
import sys
from collections.abc import Collection, Mapping
from posixpath import basename, dirname

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t.]++(\w++)[\w.]*+[ \t\\]++import"
    r"|from[ \t]*+\.++[ \t]*+import[ \t]*+(\([\w\s,]*+|[\w, \t]++)"
    r"|import[ \t]++([\w., \t]++))"
    r"|(?:import_module|__import__)\([\"']\.*+([\w-]++)",
    re.MULTILINE,
)
_CHANGES_PATH = re.compile(r"\bpath\.(?:insert|append|extend)\(|\bsys\.path\b")
_COPY_MARKS = re.compile(
    r"( ?\(\d{1,4}\)|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d{1,4}){0,4}\.py(\.txt)?$"
)

Files = dict[str, str]  # the path that Python looks for, such as `util/io.py`, and the file's real path


def imported(source: str) -> set[str]:
    """Gives the first part of the name of each module that it imports, even if it has a syntax error."""
    clauses = (clause for groups in _IMPORT.findall(source) for clause in "".join(groups).split(","))
    return {word[0] for clause in clauses if (word := re.search(r"[\w-]+", clause))}


class HelperSearch:
    """Looks among `texts`, by path with forward slashes. A name in `reserved` is never a helper."""

    def __init__(self, texts: Mapping[str, str], reserved: Collection[str]) -> None:
        self._texts, self._reserved = texts, reserved
        self._by_name: dict[str, dict[str, Files]] = {}  # what each folder offers under each name
        self._copies: dict[str, list[str]] = {}
        for path in sorted(texts):
            if marks := _COPY_MARKS.search(plain := basename(path).lower().strip()):
                self._copies.setdefault(plain[: marks.start()], []).append(path)
            if path.endswith(".py"):
                parts = path.split("/")
                for depth in range(max(0, len(parts) - 8), len(parts)):
                    folders = self._by_name.setdefault(parts[depth].removesuffix(".py"), {})
                    folders.setdefault("/".join(parts[:depth]), {})["/".join(parts[depth:])] = path

    def find(self, module: str) -> tuple[Files, list[str]]:
        """Gives the files that it imports, directly or not, and the names that several files could be."""
        found: Files = {}
        unclear: set[str] = set()
        settled, visited = set(self._reserved), {module}
        waiting = [module] if len(self._texts) > 1 else []
        on_path: set[str] = set()
        while waiting:
            importer = waiting.pop()
            text = self._texts[importer]
            if _CHANGES_PATH.search(text):
                on_path |= set(re.findall(r"""(?<![\w.-])[\w.-]++(?=[/\\]{0,2}["'])""", text))
            for name in sorted(imported(text) - settled):
                options = self._options(name, module, importer, on_path)
                if not options:
                    continue
                settled.add(name)
                if len({tuple(self._texts[path] for path in files.values()) for files in options}) > 1:
                    unclear.add(name)
                    continue
                files = {known_as: path for known_as, path in options[0].items() if path != module}
                found |= files
                waiting += [path for path in files.values() if path not in visited]
                visited.update(files.values())
        return dict(sorted(found.items())), sorted(unclear)

    def _options(self, name: str, module: str, importer: str, on_path: set[str]) -> list[Files]:
        """Tries the module's folder, folders on `sys.path`, the importer's folder, and then anywhere."""
        folders = self._by_name.get(name, {})
        is_standard = name in sys.stdlib_module_names
        if is_standard:  # a folder such as `code` or `random` replaces the library only as a real package
            marks = {f"{name}.py", f"{name}/__init__.py"}
            dotted = re.search(rf"(?:from|import)[ \t.]+{name}\.", self._texts[importer])
            folders = {folder: files for folder, files in folders.items() if dotted or marks & files.keys()}
        if dirname(module) in folders:
            return [folders[dirname(module)]]
        if added := [files for folder, files in folders.items() if basename(folder) in on_path]:
            return added
        if is_standard:
            return []
        if dirname(importer) in folders:
            return [folders[dirname(importer)]]
        copies = self._copies.get(name.lower(), [])  # an LMS renames a second upload `helpers-1.py`
        beside = [path for path in copies if dirname(path) == dirname(module)]
        return [{f"{name}.py": path} for path in beside or copies] or list(folders.values())
