import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("username", models.TextField(unique=True)),
                ("name", models.TextField(default="")),
                ("email", models.TextField(default="")),
                ("token", models.TextField(db_index=True, default="")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("folder", models.TextField()),
                ("origin", models.TextField(default="")),
                ("seed", models.TextField(default="")),
                ("source", models.TextField(default="folder")),
                ("collected_at", models.DateTimeField(null=True)),
                ("lms_due", models.DateTimeField(null=True)),
                ("set_aside", models.JSONField(default=dict)),
                ("released_at", models.DateTimeField(null=True)),
                ("revision", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
                ("kept_at", models.DateTimeField()),
                ("source", models.TextField()),
                ("identity", models.TextField()),
                ("submitted_at", models.DateTimeField(null=True)),
                ("late", models.BooleanField(default=False)),
                ("seconds_late", models.FloatField(null=True)),
                ("due", models.DateTimeField(null=True)),
                ("sequence", models.BigIntegerField(null=True)),
                ("precedes", models.IntegerField(default=0)),
                ("returned_after", models.IntegerField(default=0)),
                ("group", models.TextField(default="")),
                ("sender", models.TextField(default="")),
                ("upload_prefix", models.TextField(default="")),
                ("flags", models.JSONField(default=list)),
                ("notes", models.JSONField(default=list)),
                ("answers", models.JSONField(default=dict)),
                ("revision", models.BigIntegerField(db_index=True, default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Guess",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(db_index=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="LtiCourse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("deployment_id", models.TextField()),
                ("context_id", models.TextField()),
                ("title", models.TextField(default="")),
                ("launched_by", models.TextField(default="")),
                ("linked", models.BooleanField(default=False)),
                ("lms", models.TextField(default="lti")),
                ("origins", models.JSONField(default=list)),
                ("scopes", models.JSONField(default=list)),
                ("members_url", models.TextField(default="")),
                ("line_items_url", models.TextField(default="")),
                ("roster_at", models.DateTimeField(null=True)),
                ("roster_error", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="LtiKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("jwk", models.JSONField()),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="LtiNonce",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.TextField(unique=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("graded_at", models.DateTimeField()),
                ("scores", models.JSONField()),
                ("version", models.TextField(default="")),
                ("inputs", models.JSONField(default=dict)),
                ("amendments", models.TextField(default="")),
                ("code", models.TextField(default="")),
                ("status", models.TextField(default="graded")),
                ("confinement", models.TextField(default="confined")),
                ("problem", models.TextField(default="")),
                ("flags", models.JSONField(default=list)),
                ("broken", models.JSONField(default=list)),
                ("machine_fault", models.TextField(default="")),
                ("because", models.JSONField(default=list)),
                (
                    "attempt",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.attempt"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sitting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("settings", models.JSONField()),
                ("problems", models.JSONField(default=list)),
                ("room_code", models.TextField(default="")),
                ("released_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4)),
                ("course_name", models.TextField()),
                ("offering", models.TextField(default="")),
                ("course_path", models.TextField()),
                ("course_relative_path", models.TextField(default="")),
                ("seed", models.TextField()),
                ("course_seed", models.TextField(default="")),
                ("revision", models.BigIntegerField(default=0)),
                ("people_revision", models.BigIntegerField(default=0)),
                ("site_url", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("graders", models.IntegerField()),
                ("confinement", models.TextField()),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="PublicFeedback",
            fields=[
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="db.attempt",
                    ),
                ),
                ("status", models.TextField()),
                ("record", models.BinaryField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("text", models.TextField()),
                ("found_by", models.TextField()),
                ("attempt", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.attempt")),
            ],
        ),
        migrations.CreateModel(
            name="AttemptFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                ("digest", models.TextField()),
                ("left_out", models.TextField(default="")),
                ("attempt", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.attempt")),
            ],
        ),
        migrations.CreateModel(
            name="Enrolment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("student_id", models.TextField(unique=True)),
                ("name", models.TextField(default="")),
                ("role", models.TextField(default="student")),
                (
                    "user",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.TextField()),
                ("name", models.TextField(default="")),
                ("digest", models.TextField()),
                ("content", models.JSONField(default=list)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.assignment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.TextField(unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KnownSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.TextField()),
                ("title", models.TextField()),
                ("work", models.TextField()),
                (
                    "assignment",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.assignment"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LtiColumn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("url", models.TextField(default="")),
                ("posted_url", models.TextField(default="")),
                ("may_create", models.BooleanField(default=False)),
                ("stamp", models.TextField(default="")),
                ("tried_at", models.DateTimeField(null=True)),
                ("error", models.TextField(default="")),
                ("outcomes", models.JSONField(default=dict)),
                ("course", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="db.lticourse")),
            ],
        ),
        migrations.CreateModel(
            name="LtiPlatform",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.TextField()),
                ("client_id", models.TextField()),
                ("auth_url", models.TextField()),
                ("token_url", models.TextField()),
                ("jwks_url", models.TextField()),
                ("deployment_id", models.TextField(default="")),
                ("audience", models.TextField(default="")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "client_id"), name="one_row_a_client")
                ],
            },
        ),
        migrations.AddField(
            model_name="lticourse",
            name="platform",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="db.ltiplatform"),
        ),
        migrations.CreateModel(
            name="OutputFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("digest", models.TextField()),
                (
                    "assignment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.assignment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Paper",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField(default=1)),
                ("items", models.TextField()),
                ("awaits_code", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(null=True)),
                ("ends_at", models.DateTimeField(null=True)),
                ("is_finished", models.BooleanField(default=False)),
                ("device", models.TextField(default="")),
                ("seen_at", models.DateTimeField(null=True)),
                (
                    "enrolment",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.enrolment"),
                ),
                ("sitting", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.sitting")),
            ],
        ),
        migrations.CreateModel(
            name="PaperRegrade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.IntegerField()),
                ("text", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reply", models.TextField(default="")),
                ("paper", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.paper")),
                (
                    "replied_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Practice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("problem", models.TextField()),
                ("credit", models.FloatField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "enrolment",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.enrolment"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ResultDetail",
            fields=[
                (
                    "result",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="db.result",
                    ),
                ),
                ("record", models.BinaryField()),
                ("needs_search", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="SimilaritySearch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stamp", models.TextField()),
                ("found", models.TextField()),
                (
                    "assignment",
                    models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="db.assignment"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SittingDecision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.IntegerField(null=True)),
                ("kind", models.TextField()),
                ("value", models.FloatField(null=True)),
                ("note", models.TextField(default="")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "enrolment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.enrolment"
                    ),
                ),
                (
                    "paper",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to="db.paper"),
                ),
                (
                    "sitting",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.sitting"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submitter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("listed", models.BooleanField(default=True)),
                ("download_name", models.TextField(default="")),
                ("download_ids", models.JSONField(default=list)),
                ("name", models.TextField(default="")),
                ("other_ids", models.JSONField(default=list)),
                ("submitted", models.BooleanField(default=False)),
                ("is_group", models.BooleanField(default=False)),
                ("for_group", models.BooleanField(default=False)),
                ("group", models.TextField(default="")),
                ("lms_time", models.DateTimeField(null=True)),
                ("lms_due", models.DateTimeField(null=True)),
                ("lms_status", models.TextField(default="")),
                ("notes", models.JSONField(default=list)),
                ("doubts", models.JSONField(default=dict)),
                ("on_site", models.BooleanField(default=False)),
                ("group_code", models.TextField(default="")),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "assignment",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.assignment"),
                ),
                (
                    "enrolment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.enrolment"
                    ),
                ),
                (
                    "shares",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="members",
                        to="db.submitter",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="result",
            name="submitter",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.submitter"),
        ),
        migrations.CreateModel(
            name="RegradeRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("text", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reply", models.TextField(default="")),
                ("replied_at", models.DateTimeField(null=True)),
                ("before", models.FloatField(null=True)),
                ("after", models.FloatField(null=True)),
                (
                    "marker",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "replied_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "submitter",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.submitter"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LmsPost",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lms", models.TextField()),
                ("value", models.TextField()),
                ("confirmed", models.BooleanField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "enrolment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.enrolment"
                    ),
                ),
                (
                    "submitter",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.submitter"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.TextField()),
                ("key", models.TextField()),
                ("value", models.TextField(null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("staff_note", models.TextField(default="")),
                ("attempts", models.IntegerField(default=0)),
                ("code", models.TextField(default="")),
                ("score", models.FloatField(null=True)),
                ("sheet", models.TextField(default="")),
                (
                    "assignment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.assignment"
                    ),
                ),
                (
                    "attempt",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.attempt"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "undoes",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.decision"
                    ),
                ),
                (
                    "enrolment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.enrolment"
                    ),
                ),
                (
                    "submitter",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="db.submitter"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="attempt",
            name="submitter",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.submitter"),
        ),
        migrations.CreateModel(
            name="VivaSheet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sheet", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "submitter",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.submitter"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExternalId",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("system", models.TextField()),
                ("scope", models.TextField(default="")),
                ("value", models.TextField()),
                (
                    "enrolment",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.enrolment"),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("system", "scope", "value"), name="one_person_an_id")
                ],
            },
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.TextField()),
                ("subject", models.TextField()),
                ("needs_staff", models.BooleanField(default=False)),
                ("role", models.TextField(default="")),
                ("name", models.TextField(default="")),
                ("email", models.TextField(default="")),
                ("ids", models.JSONField(default=list)),
                (
                    "user",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "subject"), name="one_row_a_subject")
                ],
            },
        ),
        migrations.CreateModel(
            name="PaperAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.IntegerField()),
                ("text", models.TextField(default="")),
                ("sequence", models.BigIntegerField(default=0)),
                ("late_text", models.TextField(null=True)),
                ("paper", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="db.paper")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("paper", "position"), name="one_answer_a_question")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="paper",
            constraint=models.UniqueConstraint(
                fields=("sitting", "enrolment", "number"), name="one_paper_a_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="submitter",
            constraint=models.UniqueConstraint(fields=("assignment", "key"), name="one_row_an_id"),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(fields=("submitter", "number"), name="one_attempt_a_number"),
        ),
    ]
