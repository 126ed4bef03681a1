"""The stub's parameters, to which a student's call of a stand-in is fitted."""

import ast
from typing import TYPE_CHECKING

from ..errors import CourseError
from .stubs import definitions, solution_source

if TYPE_CHECKING:
    from .model import Assignment


def signatures(assignment: "Assignment") -> dict[str, list[str]]:
    """Names the parameters of each graded function and method. Those after a "*" are keywords only.

    A function that takes `*args` or `**kwargs` is left out, and so are all if the reference cannot be read.
    """
    if assignment.is_notebook:
        return {}
    try:
        defined = definitions(ast.parse(solution_source(assignment)))
    except CourseError:
        return {}
    found = {}
    for name, node in defined.items():
        if isinstance(node, ast.FunctionDef) and name in assignment.functions:
            arguments = node.args
            if not (arguments.vararg or arguments.kwarg):
                positional = [argument.arg for argument in arguments.posonlyargs + arguments.args]
                found[name] = [*positional, "*", *(argument.arg for argument in arguments.kwonlyargs)]
    return found
