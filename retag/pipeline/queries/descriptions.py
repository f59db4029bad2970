"""Puts each tag's kind, and the reason for it, into words."""

from collections import defaultdict

from retag.types import TagDescription
from retag.workdir.artifacts.decisions import Decisions, TagKinds
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work

REASONS = {
    "name and examples": "learned from its name and its photos",
    "name": "learned from its name alone",
    "examples": "learned from its photos",
    "answers": "learned from your answers",
    "barred": "you want no suggestions of it",
    "few": "too few photos have it",
    "unseen": "its photos look too little alike",
    "disagrees": "its photos do not show what its name says, and look too little alike",
    "owner": "as you ruled",
    "branch": "by its branch of the hierarchy",
    "fields": "by the photos' location, camera or face fields",
    "class": "a class of the data set",
    "position": "a place of that name lies where its photos were taken",
    "use": "by the photos that you gave it to",
    "list": "a list of other keywords, which `retag tidy` can split",
    "judgement": "it judges a person, so only you can give it",
    "spelling": "by its name",
    "guess": "a guess",
    # Only the decisions of earlier releases have these.
    "filing": "a word for filing photos, or a parent of other keywords",
    "occasion": "its photos are from one occasion, or alike only within each",
    "faces": "its name means nothing, and its photos show people",
    "": "",
}


def describe_tags(work: Work) -> list[TagDescription]:
    """Return the description of each tag of the vocabulary."""
    with work.open(Labels) as labels, work.open(Decisions) as decisions:
        tags = labels.tags()
        unexplained = ["" if visible else "unseen" for visible in decisions.visible()]
        plain = TagKinds(["subject"] * len(tags), unexplained, list(range(len(tags))))
        kinds, reasons, leaders = decisions.tag_kinds() or plain
    followers = defaultdict(list)
    for tag, leader in enumerate(leaders):
        if tag != leader:
            followers[leader].append(tags[tag])
    groups = {leader: (tags[leader], *others) for leader, others in followers.items()}
    return [
        TagDescription(tag, kind, REASONS[reason], groups.get(leader, ()))
        for tag, kind, reason, leader in zip(tags, kinds, reasons, leaders, strict=True)
    ]
