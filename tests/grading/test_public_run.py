"""The pass of the public checks alone agrees with the whole grader, and runs no hidden check."""

from autograder.course.work import Work
from autograder.grading.public_run import grade_public
from autograder.policy.disclosure import disclose


def test_it_gives_the_public_outcomes_and_hints_of_a_whole_run(graders, toy_class, monkeypatch):
    grader, ran = graders["best"], []
    for student in ("right", "sums", "empty"):
        work = Work(grader.code(toy_class[student][0]))
        whole = grader.grade(work)
        with monkeypatch.context() as patch:
            run = grader.run
            patch.setattr(grader, "run", lambda check, *rest, run=run: ran.append(check) or run(check, *rest))
            public = grade_public(grader, work)
        assert public.status == whole.status
        for own, other in zip(disclose(public, False), disclose(whole, False), strict=True):
            assert [(o.check, o.status, worth) for o, worth in own.checks] == [
                (o.check, o.status, worth) for o, worth in other.checks
            ]
            assert (own.hints, own.hidden_points) == (other.hints, other.hidden_points)
    assert ran and not any(check.hidden for check in ran)
