"""The addresses of the staff's pages. To add a page, write a module in `pages/`, and list it here."""

from .pages import (
    comments,
    correction,
    decisions,
    failures,
    files,
    flags,
    history,
    home,
    leads,
    mark,
    people,
    plots,
    progress,
    queue,
    regrades,
    release,
    students,
    totals,
    viva,
)
from .routes import TABS

_WITH_TABS = (progress, flags, students, failures, plots, leads, viva, history, release)
_OTHERS = (home, totals, mark, comments, decisions, correction, files, people, queue, regrades)
TABS[:] = [module.routes.tab for module in _WITH_TABS]

urlpatterns = [
    *(pattern for module in (*_WITH_TABS, *_OTHERS) for pattern in module.routes.patterns()),
    *leads.term_routes.patterns(),
    *regrades.term_routes.patterns(),
]
