"""The tables of one term. Grades are not among them: they are computed from results and decisions."""

import uuid

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models import PROTECT
from django.utils import timezone


class Term(models.Model):
    """The one row that says which offering of which course this is."""

    uuid = models.UUIDField(default=uuid.uuid4)
    course_name = models.TextField()
    offering = models.TextField(default="")
    course_path = models.TextField()
    course_relative_path = models.TextField(default="")  # from the term's folder, so both can move together
    seed = models.TextField()
    course_seed = models.TextField(default="")  # the one in grading.yml when it was last read
    revision = models.BigIntegerField(default=0)  # rises with every transaction that writes
    people_revision = models.BigIntegerField(default=0)  # the last that changed who is who
    site_url = models.TextField(default="")  # where the site was last served


class Assignment(models.Model):
    """An assignment that the term has work for."""

    name = models.TextField(unique=True)  # its id in grading.yml
    folder = models.TextField()  # the name of its output folder, or "." in a term of one
    origin = models.TextField(default="")  # what it was imported from, if anything
    seed = models.TextField(default="")  # if it was graded in a term of its own, with another
    source = models.TextField(default="folder")  # the kind of download that was last taken in
    collected_at = models.DateTimeField(null=True)  # all that was handed in by then is here
    lms_due = models.DateTimeField(null=True)
    set_aside = models.JSONField(default=dict)  # the last download's files that went to no student
    released_at = models.DateTimeField(null=True)  # when the site first saw it released
    revision = models.BigIntegerField(default=0)


class User(AbstractBaseUser):
    """An account, or just the name that a sheet or a command decided under."""

    username = models.TextField(unique=True)
    name = models.TextField(default="")
    email = models.TextField(default="")
    token = models.TextField(default="", db_index=True)  # a digest of the one that `check.py` hands in with

    USERNAME_FIELD = "username"
    objects = BaseUserManager["User"]()

    def __str__(self) -> str:
        return self.name or self.username


class Enrolment(models.Model):
    """One person in the term."""

    student_id = models.TextField(unique=True)  # the `student` column of term.csv
    name = models.TextField(default="")
    role = models.TextField(default="student")
    user = models.OneToOneField(User, PROTECT, null=True)


class ExternalId(models.Model):
    """A person's id in another system."""

    enrolment = models.ForeignKey(Enrolment, PROTECT)
    system = models.TextField()  # the kind of download, or "roster"
    scope = models.TextField(default="")  # the assignment, for an id that lasts no longer
    value = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "scope", "value"], name="one_person_an_id")]


class Submitter(models.Model):
    """One assignment's student, group or unmatched upload. `policy.inputs.Submitter` explains the fields."""

    assignment = models.ForeignKey(Assignment, PROTECT)
    key = models.TextField()
    enrolment = models.ForeignKey(Enrolment, PROTECT, null=True)
    listed = models.BooleanField(default=True)  # false once they have no work and are on no roster
    download_name = models.TextField(default="")
    download_ids = models.JSONField(default=list)
    name = models.TextField(default="")
    other_ids = models.JSONField(default=list)
    submitted = models.BooleanField(default=False)
    shares = models.ForeignKey("self", PROTECT, null=True, related_name="members")
    is_group = models.BooleanField(default=False)
    for_group = models.BooleanField(default=False)
    group = models.TextField(default="")
    lms_time = models.DateTimeField(null=True)
    lms_due = models.DateTimeField(null=True)
    lms_status = models.TextField(default="")
    notes = models.JSONField(default=list)
    doubts = models.JSONField(default=dict)
    on_site = models.BooleanField(default=False)  # the site made or used it, so no roster takes it away
    group_code = models.TextField(default="")  # the same for all in a group that was formed on the site
    revision = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "key"], name="one_row_an_id")]


class Attempt(models.Model):
    """One hand-in. `policy.attempts.Attempt` explains the fields."""

    submitter = models.ForeignKey(Submitter, PROTECT)
    number = models.IntegerField()
    kept_at = models.DateTimeField()
    source = models.TextField()
    identity = models.TextField()
    submitted_at = models.DateTimeField(null=True)
    late = models.BooleanField(default=False)
    seconds_late = models.FloatField(null=True)
    due = models.DateTimeField(null=True)
    sequence = models.BigIntegerField(null=True)
    precedes = models.IntegerField(default=0)
    returned_after = models.IntegerField(default=0)
    group = models.TextField(default="")
    sender = models.TextField(default="")
    upload_prefix = models.TextField(default="")
    flags = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    answers = models.JSONField(default=dict)
    revision = models.BigIntegerField(default=0, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submitter", "number"], name="one_attempt_a_number")]


class AttemptFile(models.Model):
    """One of an attempt's files, under the student's name for it."""

    attempt = models.ForeignKey(Attempt, PROTECT)
    path = models.TextField()
    digest = models.TextField()  # its name in the file store; nothing if it could not be kept
    left_out = models.TextField(default="")  # why not


class Answer(models.Model):
    """The part of an attempt's text that answers one written question."""

    attempt = models.ForeignKey(Attempt, PROTECT)
    question = models.TextField()
    text = models.TextField()
    found_by = models.TextField()


class Result(models.Model):
    """What one version of the checks gave. Only added to. `ResultSummary` explains the fields."""

    submitter = models.ForeignKey(Submitter, PROTECT)
    attempt = models.ForeignKey(Attempt, PROTECT, null=True)  # none for a score whose attempt is not known
    graded_at = models.DateTimeField()
    scores = models.JSONField()
    version = models.TextField(default="")
    inputs = models.JSONField(default=dict)
    amendments = models.TextField(default="")
    code = models.TextField(default="")
    status = models.TextField(default="graded")
    confinement = models.TextField(default="confined")
    problem = models.TextField(default="")
    flags = models.JSONField(default=list)
    broken = models.JSONField(default=list)
    machine_fault = models.TextField(default="")
    because = models.JSONField(default=list)


class ResultDetail(models.Model):
    """A result's code, checks and diagnosis, as compressed JSON. The search replaces it, with no score."""

    result = models.OneToOneField(Result, PROTECT, primary_key=True)
    record = models.BinaryField()
    needs_search = models.BooleanField()


class Decision(models.Model):
    """What staff decided about a submitter, a person or, with neither, a class. Only added to."""

    assignment = models.ForeignKey(Assignment, PROTECT, null=True)
    submitter = models.ForeignKey(Submitter, PROTECT, null=True)
    enrolment = models.ForeignKey(Enrolment, PROTECT, null=True)
    kind = models.TextField()
    key = models.TextField()
    value = models.TextField(null=True)  # JSON; none for a withdrawal
    author = models.ForeignKey(User, PROTECT)
    at = models.DateTimeField(default=timezone.now)
    staff_note = models.TextField(default="")
    attempt = models.ForeignKey(Attempt, PROTECT, null=True)
    attempts = models.IntegerField(default=0)
    code = models.TextField(default="")
    score = models.FloatField(null=True)
    sheet = models.TextField(default="")
    undoes = models.ForeignKey("self", PROTECT, null=True)


class Import(models.Model):
    """What a download, a roster or a sheet held when it was read. Only added to."""

    assignment = models.ForeignKey(Assignment, PROTECT, null=True)
    kind = models.TextField()  # "download", "roster", "adjustments", "standing" or "scores"
    name = models.TextField(default="")
    digest = models.TextField()
    content = models.JSONField(default=list)
    at = models.DateTimeField(default=timezone.now)


class LmsPost(models.Model):
    """A value that was exported or posted, for an assignment or for the total. Only added to."""

    submitter = models.ForeignKey(Submitter, PROTECT, null=True)
    enrolment = models.ForeignKey(Enrolment, PROTECT, null=True)  # for a total
    lms = models.TextField()
    value = models.TextField()
    confirmed = models.BooleanField()  # whether the LMS was seen to hold it
    at = models.DateTimeField(default=timezone.now)


class KnownSource(models.Model):
    """Work to compare a class with, as it was when staff named it."""

    assignment = models.ForeignKey(Assignment, PROTECT)
    place = models.TextField()
    title = models.TextField()
    work = models.TextField()  # JSON


class SimilaritySearch(models.Model):
    """What the last search of a class for similar work found."""

    assignment = models.OneToOneField(Assignment, PROTECT)
    stamp = models.TextField()  # a digest of what was searched
    found = models.TextField()  # JSON


class VivaSheet(models.Model):
    """The questions that one student was given. Only added to."""

    submitter = models.ForeignKey(Submitter, PROTECT)
    sheet = models.TextField()  # JSON
    at = models.DateTimeField(default=timezone.now)


class OutputFile(models.Model):
    """What was written to an output file, to tell staff's edits from it and to spare rewriting it."""

    assignment = models.ForeignKey(Assignment, PROTECT, null=True)
    name = models.TextField()
    digest = models.TextField()


class Invitation(models.Model):
    """A link that signs its person in once."""

    user = models.ForeignKey(User, PROTECT)
    digest = models.TextField(unique=True)  # of the link's secret
    expires_at = models.DateTimeField()


class Guess(models.Model):
    """A recent try at a secret, which counts against its limit."""

    key = models.TextField(db_index=True)  # a digest of the account or address that it counts against
    at = models.DateTimeField(default=timezone.now)


class PublicFeedback(models.Model):
    """What the public checks alone made of a hand-in. It is all that a student sees before release."""

    attempt = models.OneToOneField(Attempt, PROTECT, primary_key=True)
    status = models.TextField()
    record = models.BinaryField()
    at = models.DateTimeField(default=timezone.now)


class RegradeRequest(models.Model):
    """A student's question about one score, and staff's reply."""

    submitter = models.ForeignKey(Submitter, PROTECT)  # the row of the student who asked
    question = models.TextField()
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    marker = models.ForeignKey(User, PROTECT, null=True, related_name="+")  # none if the checks scored it
    reply = models.TextField(default="")
    replied_by = models.ForeignKey(User, PROTECT, null=True, related_name="+")
    replied_at = models.DateTimeField(null=True)
    before = models.FloatField(null=True)  # the question's points, as the reply found and left them
    after = models.FloatField(null=True)


class Worker(models.Model):
    """A process that takes tasks from the queue. One that has not been seen for a while is dead."""

    name = models.TextField(unique=True)
    graders = models.IntegerField()
    confinement = models.TextField()
    seen_at = models.DateTimeField(default=timezone.now)


class Identity(models.Model):
    """A person as an LMS or a sign-in provider knows them."""

    issuer = models.TextField()
    subject = models.TextField()
    user = models.ForeignKey(User, PROTECT, null=True)  # none while they wait for staff
    needs_staff = models.BooleanField(default=False)  # staff undid a join, so no id makes another
    role = models.TextField(default="")  # the last that the LMS gave; nothing once they have left
    name = models.TextField(default="")
    email = models.TextField(default="")
    ids = models.JSONField(default=list)  # those that the issuer vouches for

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_row_a_subject")]


class LtiKey(models.Model):
    """A private key of the site's. The oldest signs, and the next is published ahead of its turn."""

    jwk = models.JSONField()
    made_at = models.DateTimeField(default=timezone.now)


class LtiNonce(models.Model):
    """A launch or a registration link that has been used, kept until it would be refused as too old."""

    value = models.TextField(unique=True)
    expires_at = models.DateTimeField(db_index=True)


class LtiPlatform(models.Model):
    """An LMS that an instructor registered. `lms.lti.platform.Platform` explains the fields."""

    issuer = models.TextField()
    client_id = models.TextField()
    auth_url = models.TextField()
    token_url = models.TextField()
    jwks_url = models.TextField()
    deployment_id = models.TextField(default="")
    audience = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_row_a_client")]


class LtiCourse(models.Model):
    """An LMS course from which an instructor has launched. Only one that is linked lets anybody in."""

    platform = models.ForeignKey(LtiPlatform, models.CASCADE)
    deployment_id = models.TextField()
    context_id = models.TextField()
    title = models.TextField(default="")
    launched_by = models.TextField(default="")
    linked = models.BooleanField(default=False)
    lms = models.TextField(default="lti")  # as in `LmsPost`
    origins = models.JSONField(default=list)  # of its services, as they were when it was linked
    scopes = models.JSONField(default=list)
    members_url = models.TextField(default="")
    line_items_url = models.TextField(default="")
    roster_at = models.DateTimeField(null=True)  # when the roster was last asked for
    roster_error = models.TextField(default="")


class LtiColumn(models.Model):
    """Where an assignment's grades go in the LMS, and how the last try went. `LmsPost` has the values."""

    name = models.TextField(unique=True)  # the assignment's id, or nothing for the total
    course = models.ForeignKey(LtiCourse, models.CASCADE)
    url = models.TextField(default="")
    posted_url = models.TextField(default="")  # the column that grades last went to
    may_create = models.BooleanField(default=False)
    stamp = models.TextField(default="")  # a digest of the grades at the last try
    tried_at = models.DateTimeField(null=True)
    error = models.TextField(default="")
    outcomes = models.JSONField(default=dict)  # each student's state and its reason


class Sitting(models.Model):
    """A supervised quiz. One in grading.yml has a row from when its papers are drawn."""

    name = models.TextField(unique=True)  # its column in term.csv
    settings = models.JSONField()  # a `SittingConfig`
    problems = models.JSONField(default=list)  # those on every paper, once they are drawn
    room_code = models.TextField(default="")  # nothing while the room is shut
    released_at = models.DateTimeField(null=True)


class Paper(models.Model):
    """One student's questions in a sitting, as they were asked. A make-up is a later paper."""

    sitting = models.ForeignKey(Sitting, PROTECT)
    enrolment = models.ForeignKey(Enrolment, PROTECT)
    number = models.IntegerField(default=1)
    items = models.TextField()  # JSON, with the key
    awaits_code = models.BooleanField(default=False)  # a grader may yet put in questions on their code
    started_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)  # with all extra time, or when they finished
    is_finished = models.BooleanField(default=False)  # by the student, or typed in by staff
    device = models.TextField(default="")  # a digest of the session that may answer
    seen_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sitting", "enrolment", "number"], name="one_paper_a_number")
        ]


class PaperAnswer(models.Model):
    """What a student last typed for one question."""

    paper = models.ForeignKey(Paper, PROTECT)
    position = models.IntegerField()
    text = models.TextField(default="")
    sequence = models.BigIntegerField(default=0)  # so that a delayed save cannot replace a later one
    late_text = models.TextField(null=True)  # what arrived after the time was up

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "position"], name="one_answer_a_question")]


class SittingDecision(models.Model):
    """What staff decided about a sitting, a person, a paper or a question. Only added to."""

    sitting = models.ForeignKey(Sitting, PROTECT, null=True)  # none for extra time in every sitting
    enrolment = models.ForeignKey(Enrolment, PROTECT, null=True)
    paper = models.ForeignKey(Paper, PROTECT, null=True)
    position = models.IntegerField(null=True)
    kind = models.TextField()
    value = models.FloatField(null=True)  # none for a withdrawal
    note = models.TextField(default="")
    author = models.ForeignKey(User, PROTECT)
    at = models.DateTimeField(default=timezone.now)


class PaperRegrade(models.Model):
    """A student's question about one mark in a sitting, and staff's reply."""

    paper = models.ForeignKey(Paper, PROTECT)
    position = models.IntegerField()
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    reply = models.TextField(default="")
    replied_by = models.ForeignKey(User, PROTECT, null=True, related_name="+")


class Practice(models.Model):
    """One try at a problem in practice."""

    enrolment = models.ForeignKey(Enrolment, PROTECT)
    problem = models.TextField()
    credit = models.FloatField()
    at = models.DateTimeField(default=timezone.now)
