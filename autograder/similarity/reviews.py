"""A class's similarity matches, with what staff said of them."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from .leads import ClassLeads, Lead, digest
from .search import Match


@dataclass(frozen=True)
class Review:
    """What staff last said of one student's part in a match."""

    status: str = "open"  # or "noted" or "dismissed"
    note: str = ""
    about: str = ""  # a digest of the work and its closest match, as they were
    author: str = ""
    at: datetime | None = None
    outdated: bool = False  # the work or the match has changed since, so it is open again


def review_key(lead: Lead) -> str:
    """Names what a review is about, in words that outlast a new search."""
    return f"{lead.medium} like {lead.source or 'a classmate'}"


@dataclass(frozen=True)
class ReviewedLeads:
    """A class's matches, and their reviews by student and `review_key`."""

    found: ClassLeads
    reviews: dict[tuple[str, str], Review] = field(default_factory=dict)

    def about(self, lead: Lead, match: Match) -> str:
        """Digests a member's work and their closest match."""
        return digest([self.found.works.get(f"{lead.medium}/{match.student}"), match.other])

    def members(self, lead: Lead) -> list[tuple[Match, Review]]:
        """Returns each member's closest match with its review."""
        return [(match, self._review(lead, match)) for match in lead.closest.values()]

    def _review(self, lead: Lead, match: Match) -> Review:
        review = self.reviews.get((match.student, review_key(lead)))
        if review and review.about != self.about(lead, match):
            return replace(review, status="open", outdated=True)
        return review or Review()

    def status(self, lead: Lead) -> str:
        """Returns "open" while any member is, and "dismissed" only when all are."""
        statuses = {review.status for _, review in self.members(lead)}
        return next(status for status in ("open", "noted", "dismissed") if status in statuses)


def evidence(lead: Lead, match: Match) -> str:
    """Says what a match rests on."""
    count, noun = len(match.passages), "function" if lead.medium == "code" else "paragraph"
    parts = [f"{count} {noun}{'' if count == 1 else 's'} alike"] if count or not match.wrong else []
    if match.wrong:
        parts.append(f"the same rare wrong answers to {', '.join(match.wrong)}")
    return "; ".join(parts)
