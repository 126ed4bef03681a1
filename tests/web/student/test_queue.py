"""The order in which hand-ins are graded, and that a worker's death loses and repeats nothing."""

from autograder.db import models
from autograder.db.tasks import Task
from autograder.services.queue import tasks


def test_many_hand_ins_of_one_student_do_not_delay_the_first_of_another(campus):
    for id, percent in (("ada", 1), ("ada", 2), ("ada", 3), ("ben", 4), ("cy", 5)):
        campus.hand_in(id, percent)
    claimed = [tasks.claim(campus.term, tasks.QUICK, "test") for _ in range(4)]
    assert claimed.pop() is None  # nor does she get a second grader
    attempts = models.Attempt.objects.in_bulk()
    assert {attempts[task.args_kwargs["args"][1]].submitter.key for task in claimed} == {"ada", "ben", "cy"}
    assert {attempts[task.args_kwargs["args"][1]].number for task in claimed} == {1}


def test_a_dead_workers_tasks_are_done_again_and_stored_once(campus):
    campus.hand_in("ada", 50)
    for queue, table in ((tasks.QUICK, models.PublicFeedback), (tasks.BACKGROUND, models.Result)):
        tasks.report_alive(campus.term, "dying", 1, "confined")
        stalled = tasks.claim(campus.term, queue, "dying")
        tasks.report_alive(campus.term, "test", 1, "confined")
        assert tasks.claim(campus.term, queue, "test") is None
        campus.now += tasks.SILENCE * 2
        assert campus.client().get("/health").status_code == 503
        tasks.report_alive(campus.term, "test", 1, "confined")
        campus.work(queue, most=1)
        campus.do(stalled)  # it was only slow
        assert table.objects.count() == 1
    assert campus.runs == ["public", "all"] and campus.client().get("/health").json()["ok"]


def test_the_sweep_finds_work_whose_task_is_lost_or_whose_checks_have_changed(campus):
    campus.hand_in("ada", 40), campus.hand_in("ada", 50)
    Task.objects.all().delete()
    campus.sweep(), campus.sweep(), campus.work()
    assert (
        sorted(campus.runs) == ["all", "all", "public", "public", "search"] and campus.scores()["ada"] == 50
    )
    campus.school.fix_check(5)
    campus.sweep(), campus.work()
    assert campus.scores()["ada"] == 55 and models.Result.objects.count() == 3


def test_an_empty_hand_in_gives_way_to_the_one_before(campus):
    campus.hand_in("ada", 70), campus.hand_in("ada", files={"hw1.py": "\n"}), campus.work()
    assert campus.scores()["ada"] == 70
    assert "Attempt 1 counts" in campus.get("ada", "/course/hw1/attempts/2").text


def test_practice_is_judged_once_after_release(campus, edit):
    practice = "      guess: {title: G, part: reasoning, kind: answer, points: 1, functions: [guess]}\n"
    for id in ("hw1", "hw2", "hw3"):
        with (campus.school.root / f"solutions/{id}.py").open("a") as file:
            file.write("\n\ndef guess():\n    # BEGIN SOLUTION\n    return 1\n    # END SOLUTION\n")
    edit(campus.school.root / "grading.yml", "functions: [walk]}\n", f"functions: [walk]}}\n{practice}")
    campus.term.poll()
    campus.hand_in("ada", 100)
    campus.work(), campus.sweep(), campus.work()
    assert campus.runs == ["public", "all"]
    campus.release()
    campus.sweep(), campus.work(), campus.sweep(), campus.work()
    assert campus.runs == ["public", "all", "search"]
    assert "Practice: right" in campus.get("ada", "/course/hw1/").text


def test_a_task_that_fails_is_tried_again_at_once_and_then_shown_to_staff(campus):
    campus.enrol("ta", role="ta"), campus.hand_in("ada", 70)
    for _ in range(3):
        tasks.finish(campus.term, tasks.claim(campus.term, tasks.QUICK, "test"), OSError("The disk is full"))
    campus.sweep(), campus.work()
    assert not campus.runs and "The disk is full" in campus.get("ta", "/queue").text
    campus.post("ta", "/queue/retry"), campus.work()
    assert campus.scores()["ada"] == 70
