"""One assignment from invitation to a settled regrade request, behind the manual's proxy."""

import io
import os
import re
import shutil
import socket
import subprocess
import sys
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from autograder.course import Course
from autograder.course.stubs import solution_source
from autograder.demo.answers import sample_answers
from autograder.demo.submissions import varied_mistakes
from tests.web.accessibility import AXE, violations

pytestmark = [pytest.mark.browser, pytest.mark.exhaustive]
ROOT = Path(__file__).parents[3]
PICTURES = os.environ.get("MLCOURSE_PICTURES")  # a folder for a picture of each page


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def proxy(tmp_path):
    """Runs the manual's configuration on loopback. Gives its address and the site's port."""
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("needs nginx")
    plain, secure, site = free_port(), free_port(), free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=127.0.0.1"
    options = [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *options], cwd=tmp_path, check=True, capture_output=True)
    text = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[1]
    for old, new in {
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{secure}",
        ":8642": f":{site}",
        "/etc/letsencrypt/live/ml.example.edu": tmp_path,
        "/var/log/nginx": tmp_path,
    }.items():
        text = text.replace(old, str(new))
    text += "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ {text} }}"
    )
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        yield f"https://127.0.0.1:{secure}", site
        process.kill()


@pytest.fixture
def assignment(tmp_path, proxy):
    """The first shipped assignment, with one written question, as the only one of a course."""
    config = yaml.safe_load((ROOT / "grading.yml").read_text())
    id, own = next(iter(config["assignments"].items()))
    own |= {"due": (datetime.now(UTC) + timedelta(days=3)).date(), "group_size": 2}
    config |= {"assignments": {id: own}, "site": proxy[0], "term": {"slip_days": 3}}
    config["parts"] = {"code": 75, "written": 25}
    (root := tmp_path / "course").mkdir()
    (root / "grading.yml").write_text(yaml.safe_dump(config, sort_keys=False))
    for name in ("assignments", "solutions", "data"):
        (root / name).symlink_to(ROOT / name)
    return Course.open(root).assignment(id)


@pytest.fixture
def link(tmp_path, proxy, assignment, needs_confinement):
    command = [sys.executable, "-m", "autograder", "serve", "../term", "--port", str(proxy[1]), "--jobs", "1"]
    with (
        (tmp_path / "site.log").open("w") as log,
        subprocess.Popen(
            command, cwd=assignment.course.root, stdout=subprocess.PIPE, stderr=log, text=True
        ) as site,
    ):
        yield site.stdout.readline().split()[-1]
        site.terminate(), site.communicate()
    assert site.returncode == 0 and (tmp_path / "site.log").read_text() == ""
    assert not re.search(r"token=|/welcome/\S", (tmp_path / "mlcourse.log").read_text())


@pytest.fixture
def browser(proxy):
    """Opens a person's own browser. Its `look` checks a page with axe-core, and that it fits a phone."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    faults = []
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        expect.set_options(timeout=120_000)

        def open_one():
            page = launched.new_page(base_url=proxy[0], ignore_https_errors=True)
            page.set_default_timeout(120_000)
            page.on("pageerror", lambda error: faults.append(error))

            def look(name):
                page.wait_for_load_state()
                faults.extend(violations(page) if AXE else [])
                for width in (375, 1100):
                    page.set_viewport_size({"width": width, "height": 760})
                    if page.evaluate("document.documentElement.scrollWidth") > width:
                        faults.append((name, f"is wider than {width}"))
                    if PICTURES:
                        page.screenshot(path=f"{PICTURES}/{name}-{width}.png", full_page=True)

            page.look = look
            return page

        yield open_one
    assert faults == []


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def reload_until(page, selector):
    for _ in range(240):
        if page.locator(selector).count():
            return
        page.wait_for_timeout(500), page.reload()
    pytest.fail(f"{selector} never came")


def test_an_instructor_a_ta_and_a_student_play_an_assignment_through(link, browser, assignment, tmp_path):
    id, question = assignment.id, next(iter(assignment.written))
    prof = browser()
    prof.goto("/course/"), prof.look("sign-in")
    click(prof, "forgotten", "link"), prof.look("forgot")
    prof.goto("/welcome/wrong"), prof.look("refusal")
    prof.goto(link)
    prof.keyboard.type("Sample Prof\n")
    expect(prof.locator("#top")).to_contain_text("Sample Prof")

    def join(role, who, name):
        prof.goto("/people")
        roster = f"username,name\n{who},{name}\n".encode()
        prof.get_by_label("The class list").set_input_files(
            {"name": "list.csv", "mimeType": "text/csv", "buffer": roster}
        )
        prof.get_by_label("Role", exact=True).first.select_option(role)
        click(prof, "Invite them")
        (page := browser()).goto(prof.get_by_label(f"The link for {who}").input_value())
        page.get_by_label("New password").fill("a long synthetic phrase"), page.look("password")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Assignments")).to_be_visible()
        return page

    ada, ta = join("student", "ada", "Sample Ada"), join("ta", "tess", "Sample Tess")
    prof.look("links"), prof.goto("/people"), prof.look("people")
    reload_until(ada, "text=Download the files")
    ada.look("home")
    zipfile.ZipFile(io.BytesIO(ada.request.get(f"/course/{id}/handout.zip").body())).extractall(tmp_path)

    click(ada, "Account", "link"), click(ada, "Make a token")
    token = ada.locator("#token").inner_text()
    ada.look("account")
    (tmp_path / id / f"{id}.py").write_text(solution_source(assignment))
    env = os.environ | {
        "HOME": str(tmp_path),
        "SSL_CERT_FILE": str(tmp_path / "fullchain.pem"),
        "no_proxy": "*",
    }
    for typed, status, said in (
        ("wrong", 1, "NOT HANDED IN"),
        (token, 0, "public points on the site"),
        ("", 0, "stands"),
    ):
        command = [sys.executable, "check.py", "--submit"]
        done = subprocess.run(
            command, cwd=tmp_path / id, env=env, input=typed, capture_output=True, text=True
        )
        assert done.returncode == status and said in done.stdout, done.stdout + done.stderr

    ada.goto(f"/course/{id}/"), click(ada, "Start a group")
    Image.new("RGB", (300, 400), "ivory").save(photo := io.BytesIO(), "PNG")
    files = {
        f"{id}.py": varied_mistakes(assignment)[0].source.encode(),
        "answers.md": sample_answers(assignment, "ada").encode(),
        "photo.png": photo.getvalue(),
    }
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    ada.locator("input[type=file]").set_input_files(chosen), ada.look("assignment")
    ada.get_by_role("button", name="Hand in").press("Enter")
    expect(ada.get_by_role("heading", name="Attempt 2 is handed in")).to_be_visible()
    expect(ada.locator("#feedback")).to_contain_text("failed")
    assert "(hidden)" not in ada.content()
    ada.look("attempt")
    click(ada, "Assign pages", "link")
    ada.get_by_role("checkbox").first.check()
    expect(ada.locator("img")).not_to_have_js_property("naturalWidth", 0)
    ada.look("pages"), click(ada, "Save")
    expect(ada.get_by_text("On your pages")).to_be_visible()

    for name in assignment.written:
        ta.goto(f"/a/{id}/written/{name}/next")
        ta.keyboard.type("1" if name == question else "f")
        expect(ta.locator("#notice")).to_contain_text("Saved")
    ta.goto("/queue"), ta.look("queue")
    prof.goto(f"/a/{id}/release"), click(prof, re.compile("^Release"))
    expect(prof.get_by_role("button", name="Take back")).to_be_visible()

    ada.goto(f"/course/{id}/"), reload_until(ada, f"#q-{question}")
    before, section = ada.locator(".total").first.inner_text(), ada.locator(f"#q-{question}")
    assert "(hidden)" in ada.content()
    section.get_by_text("Ask for a regrade").click()
    section.get_by_role("textbox").fill("The second step is on my photo."), ada.look("released")
    click(section, "Send the request")
    expect(section).to_contain_text("Waiting for a reply")
    ta.goto("/"), click(ta, "Regrades 1", "link"), ta.look("regrades")
    click(ta, f"{id}: {question}", "link")
    expect(ta.locator("img.sheet")).to_be_visible()
    ta.get_by_role("checkbox").nth(1).check()
    ta.get_by_label("Your reply").fill("So it is. Thank you."), ta.look("regrade")
    click(ta, "Reply and save")
    expect(ta.get_by_text("None is waiting.")).to_be_visible()
    ada.reload(), ada.look("settled")
    expect(section).to_contain_text("The score went from")
    assert float(ada.locator(".total").first.inner_text().split()[0]) > float(before.split()[0])
