"""A small Canvas on loopback, with a second server that stands for its file store.

It follows Canvas's API docs and controllers: lists are paged, uploads take three steps, a group shares
its grade, and files are served by a redirect. All its students are synthetic.
"""

import contextlib
import threading
from itertools import count
from socketserver import ThreadingMixIn
from urllib.parse import urlencode
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from flask import Flask, Response, abort, jsonify, redirect, request
from werkzeug.datastructures import MultiDict

TOKEN = "7~synthetic-token"
DUE = "2020-03-12T22:00:00Z"
ASSIGNMENT = "/api/v1/courses/1/assignments/2"
PAGE_SIZE = 2


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(app):
    with make_server("127.0.0.1", 0, app, Server, Quiet) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class MockCanvas:
    def __init__(self):
        self.assignment = {"name": "Means and spreads", "points_possible": 10, "due_at": DUE}
        self.users, self.submissions, self.groups, self.files = {}, {}, {}, {}
        self.late_policy = None
        self.requests = []  # the method and path of each that reached Canvas
        self.faults = {}  # by a request's number, from 1: "throttle", "429", "before" or "after"
        self.refused = set()  # users whose grades may not be changed
        self.upload_status = 302
        self.store_saw_token = False
        self._ids = count(9000)

    @contextlib.contextmanager
    def running(self):
        with serving(self._canvas()) as self.site, serving(self._store()) as self.store:
            self.address = f"{self.site}/courses/1/assignments/2"
            yield self

    def enrol(self, id, name, group=None, due=DUE, role="student"):
        self.users[id] = {"id": id, "name": name, "login_id": f"u{id}", "role": role}
        self.submissions[id] = {
            "user_id": id,
            "score": None,
            "entered_score": None,
            "excused": None,
            "submitted_at": None,
            "attempt": None,
            "cached_due_date": due,
            "submission_history": [{"attempt": None, "submitted_at": None}],
            "submission_comments": [],
        }
        if group:
            self.assignment["group_category_id"] = 5
            self.groups.setdefault(group, []).append(id)

    def submit(self, id, time, files):
        attachments = [self._file(name, text.encode()) for name, text in files.items()]
        for member in self._group(id):
            own = self.submissions[member]
            attempt = {"attempt": (own["attempt"] or 0) + 1, "submitted_at": time, "attachments": attachments}
            own.update(attempt, late=time > (own["cached_due_date"] or time))
            own["submission_history"].append(attempt)

    def set_grade(self, id, score, excused=False):
        self.submissions[id].update(score=score, entered_score=score, excused=excused, grader_id=99)

    def grades(self):
        return {id: "EX" if own["excused"] else own["entered_score"] for id, own in self.submissions.items()}

    def pages(self, id):
        comments = self.submissions[id]["submission_comments"]
        return [self.files[file["id"]]["data"] for comment in comments for file in comment["attachments"]]

    def _group(self, id):
        return next((members for members in self.groups.values() if id in members), [id])

    def _file(self, name, data, ready=True):
        id = next(self._ids)
        shown = {"id": id, "display_name": name, "size": len(data), "url": f"{self.site}/files/{id}/download"}
        self.files[id] = {"shown": shown, "data": data, "ready": ready}
        return shown

    def _shown(self, id):
        hidden = {"submission_history", "submission_comments"} - set(request.args.getlist("include[]"))
        return {key: value for key, value in self.submissions[id].items() if key not in hidden}

    def _canvas(self):
        app = Flask("canvas")

        def paged(items):
            start = int(request.args.get("page", "at0")[2:])
            response = jsonify(items[start : start + PAGE_SIZE])
            response.headers["link"] = f'<{request.url}>; rel="current"'
            if start + PAGE_SIZE < len(items):
                query = MultiDict(request.args)
                query["page"] = f"at{start + PAGE_SIZE}"
                following = f"{request.base_url}?{urlencode(list(query.items(multi=True)))}"
                response.headers["link"] += f',<{following}>; rel="next"'
            return response

        @app.before_request
        def admit():
            self.requests.append((request.method, request.path))
            if request.headers.get("Authorization") != f"Bearer {TOKEN}":
                return {"errors": [{"message": "Invalid access token."}]}, 401, {"WWW-Authenticate": "Bearer"}
            return {
                "throttle": ("403 Forbidden (Rate Limit Exceeded)", 403),
                "429": ("", 429),
                "before": ("", 503),
            }.get(self.faults.get(len(self.requests)))

        @app.after_request
        def lose_the_reply(response):
            return Response("", 504) if self.faults.get(len(self.requests)) == "after" else response

        @app.get(ASSIGNMENT)
        def assignment():
            return self.assignment

        @app.get("/api/v1/courses/1/late_policy")
        def late_policy():
            return {"late_policy": self.late_policy} if self.late_policy else abort(404)

        @app.get("/api/v1/courses/1/users")
        def users():
            roles = request.args.getlist("enrollment_type[]")
            return paged([user for user in self.users.values() if not roles or user["role"] in roles])

        @app.get("/api/v1/group_categories/5/groups")
        def groups():
            return paged([{"id": id, "name": name} for id, name in enumerate(self.groups)])

        @app.get("/api/v1/groups/<int:id>/users")
        def members(id):
            return paged([self.users[user] for user in list(self.groups.values())[id]])

        @app.get(f"{ASSIGNMENT}/submissions")
        def submissions():
            return paged([self._shown(id) for id in self.submissions])

        @app.get(f"{ASSIGNMENT}/submissions/<int:id>")
        def submission(id):
            return self._shown(id)

        @app.put(f"{ASSIGNMENT}/submissions/<int:id>")
        def update(id):
            files = [self.files[int(file)] for file in request.form.getlist("comment[file_ids][]")]
            if id in self.refused or not all(file["ready"] for file in files):
                return {"errors": [{"message": "user not authorized to perform that action"}]}, 401
            if request.form.get("submission[excuse]") == "true":
                self.set_grade(id, None, excused=True)
            elif grade := request.form.get("submission[posted_grade]"):
                alone = self.assignment.get("grade_group_students_individually")
                for member in [id] if alone else self._group(id):
                    if member == id or not self.submissions[member]["excused"]:
                        self.set_grade(member, float(grade))
            if files:
                comment = {"id": next(self._ids), "attachments": [file["shown"] for file in files]}
                self.submissions[id]["submission_comments"].append(comment)
            return self._shown(id)

        @app.post(f"{ASSIGNMENT}/submissions/<int:id>/comments/files")
        def announce(id):
            file = self._file(request.form["name"], b"", ready=False)
            return {"upload_url": f"{self.store}/upload", "upload_params": {"key": file["id"], "policy": "p"}}

        @app.get("/api/v1/files/<int:id>/create_success")
        def confirm(id):
            self.files[id]["ready"] = True
            return self.files[id]["shown"]

        @app.get("/files/<int:id>/download")
        def download(id):
            return redirect(f"{self.store}/{id}") if id in self.files else abort(404)

        return app

    def _store(self):
        app = Flask("store")

        @app.before_request
        def watch():
            self.store_saw_token |= "Authorization" in request.headers

        @app.get("/<int:id>")
        def content(id):
            return self.files[id]["data"]

        @app.post("/upload")
        def upload():
            body = request.get_data()
            if set(request.form) != {"key", "policy"} or body.index(b'name="file"') < body.index(
                b'name="policy"'
            ):
                abort(403)
            id = int(request.form["key"])
            self.files[id]["data"] = request.files["file"].read()
            return "", self.upload_status, {"Location": f"{self.site}/api/v1/files/{id}/create_success"}

        return app
