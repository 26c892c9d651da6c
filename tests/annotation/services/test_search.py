from random import Random

from django.db import connection

from annotation.models.annotations import Annotation, Revision
from annotation.models.questions import Chain, Question
from annotation.rules.content import Content
from annotation.rules.fingerprints import folded
from annotation.services.annotations.writes import add_annotations, new_revision
from annotation.services.questions import add_chains, add_questions
from annotation.services.search import by_index, by_scan, plan_search
from tests import make

PIECES = [
    *("a", "b", "ab", "abc", "1", "12", "emu", "Émus", "E\u0301", "Straße", "İ", "ΟΔΟΣ", "Птица"),
    *("企", "企鹅", "بطريق", "🐧", "\uffff", "\ufffd", "\U0010ffff", "\u200b", "\x01"),
    *("%", "%s", "_", "\\", "'", '"', '""', "*", "^", "-", ":", "(", ")", "{", ",", ".", "[a-z]"),
    *(" AND ", " OR ", "NOT ", "NEAR(", "text:", " ", " ", "\n"),
]


def fill(project, chance):
    def text():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 7)))

    texts = {folded(each): each for each in (text() for _ in range(20))}
    questions = [Question(text=each) for each in texts.values()]
    add_questions(project, questions)
    chains = [Chain(question=chance.choice(questions), steps=[text(), text()]) for _ in range(30)]
    chains = add_chains(project, chains)
    add_annotations(
        [
            (
                Annotation(project=project, chain=chance.choice(chains)),
                [new_revision(Content(subquestions=[text()]), flags=[]) for _ in range(2)],
            )
            for _ in range(30)
        ]
    )


def texts_by_row(project):
    questions = {each.pk: [each.search_text] for each in project.questions.all()}
    chains = {
        each.pk: [each.search_text, *questions[each.question_id]] for each in project.chains.all()
    }
    latest = Revision.objects.filter(annotation__project=project, is_latest=True)
    annotations = {
        pk: [text, *chains[chain]]
        for pk, chain, text in latest.values_list("annotation", "annotation__chain", "search_text")
    }
    return {Question: questions, Chain: chains, Annotation: annotations}


def test_the_index_and_the_scan_find_just_the_rows_that_hold_the_text(project):
    chance = Random(0)
    fill(make.project("other"), chance)
    fill(project, chance)
    for question in project.questions.all()[:5]:
        Question.objects.filter(pk=question.pk).update(search_text=question.search_text[::-1])
    project.chains.filter(pk__in=project.chains.order_by("pk").values("pk")[:5]).delete()
    if connection.vendor == "postgresql":
        # With so few rows, it would otherwise leave its text indexes unread.
        connection.cursor().execute("SET LOCAL enable_seqscan = off")
        connection.cursor().execute("SET LOCAL enable_indexscan = off")
    stored = texts_by_row(project)
    whole = [text for texts in stored[Annotation].values() for text in texts if text]
    parts = [text[chance.randrange(len(text)) :][: chance.randint(1, 8)] for text in whole[:50]]
    ends = [text[-length:] for text in whole[:5] for length in (1, 2)]
    longest = "".join(map(chr, range(0x4E00, 0x4E00 + 500)))

    for sought in filter(None, map(folded, [*PIECES, *parts, *ends, *whole[:5], longest])):
        for model, rows in stored.items():
            holding = {pk for pk, texts in rows.items() if any(sought in text for text in texts)}
            own = model.objects.filter(project=project).values_list("pk", flat=True)
            for condition in (by_index(model, project, sought), by_scan(model, sought)):
                assert sorted(own.filter(condition)) == sorted(holding), (model, sought)


def test_a_sample_of_the_site_decides_between_them(project, monkeypatch):
    monkeypatch.setattr("annotation.services.search.FEW_MATCHES", 5)
    small = make.project("small")
    for owner, word in [(project, "kiwi"), (small, "moa"), *[(project, "emu")] * 8]:
        make.annotation(make.chain(owner, make.question(owner, f"{word} {Chain.objects.count()}")))

    def plan(model, owner, text):
        search = plan_search(model, owner, text)
        found = model.objects.filter(search.condition, project=owner).count()
        return found, search.condition == by_scan(model, text), search.is_common

    for model in (Question, Chain, Annotation):
        assert plan(model, project, "emu") == (8, True, True)
        assert plan(model, project, "kiwi") == (1, False, False)
        assert plan(model, project, "moa") == (0, False, False)
        assert plan(model, small, "emu") == (0, True, False)
        assert plan(model, small, " \x1c") == (1, False, False)
