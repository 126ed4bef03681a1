"""A submission's files, for showing."""

from ..checkkit.protocol.rules import Code


def files_of(code: Code) -> list[tuple[str, str]]:
    """Each file's name and text, the module first, with lines ending as Python counts them."""
    files = [(code.filename, code.source), *code.helpers.items()]
    return [(name, text.replace("\r\n", "\n").replace("\r", "\n")) for name, text in files]
