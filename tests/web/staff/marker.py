"""A marker who uses the app in this process as its script does."""

from base64 import b64decode

from bs4 import BeautifulSoup
from django.test import Client

from autograder.db import models
from autograder.web.staff.keys import key_of


class Marker:
    """Comes by the printed link and gives a name or, with a `role`, has an account."""

    def __init__(self, site, name, role="", assignment="toy"):
        self.client, self.base = Client(enforce_csrf_checks=True, HTTP_HOST="localhost"), f"/a/{assignment}"
        site.term.database.activate()
        if role:
            self.client.force_login(user := models.User.objects.create(username=name))
            models.Enrolment.objects.create(student_id=name, role=role, user=user)
            self.open("/")
        else:
            self.open(site.link(""))
            self.post("/name", name=name)

    def open(self, address):
        response = self.client.get(address, follow=True)
        assert response.status_code == 200, response.text
        self.address, self.page = response.request["PATH_INFO"], BeautifulSoup(response.text, "html.parser")
        return self.page

    def answer(self, student, question="why"):
        """Opens an answer, and fills in the documents that a browser would."""
        self.open(f"{self.base}/written/{question}/{key_of(student)}")
        for place in self.page.select("#answer > [data-load]"):
            place.append(BeautifulSoup(self.client.get(place["data-load"]).text, "html.parser"))
        return self.page

    def student(self, student):
        return self.open(f"{self.base}/students/{key_of(student)}")

    def text(self, selector):
        return " ".join(self.page.select_one(selector).text.split())

    def post(self, address, status=200, **fields):
        fields |= {"csrfmiddlewaretoken": self.page.body["data-token"], "seen": self.page.header["data-seen"]}
        response = self.client.post(address, fields, headers={"Accept": "application/json"})
        assert response.status_code == status, response.text
        self.reply = response.json()
        self.open(self.address)
        return self.reply["notice"]

    def submit(self, selector, status=200, **typed):
        """Sends the form that has this control, or that this is, with what the page filled in."""
        control = self.page.select_one(selector)
        form = control if control.name == "form" else control.find_parent("form")
        boxes = form.select("input[name]:not([type=checkbox], [type=radio], [type=file])")
        fields = {box["name"]: box.get("value", "") for box in boxes}
        if control.name == "button" and control.get("name"):
            fields[control["name"]] = control["value"]
        return self.post(form["action"], status, **fields | typed)

    def decide(self, student, action, status=200, **typed):
        self.student(student)
        return self.submit(f"form[action$='/decide/{action}']", status, **typed)

    def undo(self, undo=None, status=200):
        undo = undo or self.reply["undo"]
        return self.post(undo["address"], status, entries=undo["entries"])

    @property
    def file(self):
        return b64decode(self.reply["file"]["data"])
