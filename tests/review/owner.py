"""An owner who uses the review page's routes, with no browser."""

from contextlib import closing, contextmanager

from retag.review.reviewer import Reviewer
from retag.review.server import create_app
from retag.workdir.work import Work


class Refused(Exception):
    pass


class Owner:
    def __init__(self, reviewer):
        self.reviewer, self.client = reviewer, create_app(reviewer).test_client()

    def get(self, path, **query):
        return _json(self.client.get(f"/api/{path}", query_string=query))

    def post(self, path, **body):
        return _json(self.client.post(f"/api/{path}", json=body))

    def tags(self):
        return self.get("tags")["tags"]

    def summary(self, tag):
        return self.get("tag", tag=tag)

    def suggestions(self, tag):
        return self.get("suggestions", tag=tag)

    def round(self, tag=None, purpose="", skip=()):
        return self.get("round", tag=tag, purpose=purpose, skip=skip)

    def answer(self, tag, verdicts, manner="seen"):
        """Replaces whatever was said before."""
        shown = self.client.get("/api/suggestions", query_string={"tag": tag}).json or ()
        said = {card["photo"]: card["present"] for card in shown}
        answers = [[photo, present, said.get(photo), tag] for photo, present in verdicts]
        return self.post("answers", answers=answers, manner=manner)

    def rule(self, ruling, stands):
        return self.post("rulings", ruling=ruling, stands=stands, shown=self.get("tags")["rulings"])

    def export(self, action, changes):
        token = self.post("export", action=action, changes=changes, token=None)["token"]
        return self.post("export", action=action, changes=changes, token=token)


@contextmanager
def owner_of(work):
    with closing(Reviewer(Work.reading(work))) as reviewer:
        yield Owner(reviewer)


def _json(reply):
    if reply.status_code != 200:
        raise Refused(f"{reply.status_code} {reply.text}")
    return reply.json
