"""A site of up to millions of chains, filled by SQL. Import it once Django is set up.

Its words follow Zipf's law. The most frequent are those of Python's reference manual, in that
manual's order, and the rest are spliced from two of those, so that their letters are like English.
They make 50,000 sentences of 8 words. A question has one sentence, a chain three and an annotation
two, in ever new combinations. There is a question and an annotation for every four chains. A small
project of 1,000 chains shares the site.
"""

import re
import time
from collections import Counter
from dataclasses import dataclass
from pydoc_data.topics import topics
from random import Random

from django.db import connection, transaction
from django.db.models import Model

from accounts.models import User
from accounts.tokens import make_token
from annotation.models.annotations import Annotation
from annotation.models.projects import Project, Role
from annotation.models.questions import Chain, Question
from annotation.models.search_index import TABLES, create_search_indexes, drop_search_indexes
from annotation.rules.answers.kinds import AnswerKind
from annotation.rules.content import Content
from annotation.services.annotations.writes import new_revision
from annotation.services.projects import add_roles, create_project

WORDS, SENTENCES, WORDS_A_SENTENCE = 50_000, 50_000, 8
SMALL_PROJECT = 1_000
CHAINS_A_QUESTION = 4
# Primes, so that row n's sentences come together in no other row.
PERIODS = [49_999, 49_993, 49_991]
# A word, and the rows that get it. {n} is the row's number, shifted differently in each table.
PLANTED = {
    "narwhal 5‰ 南极企鹅": "{n} % 100 = 0 AND {n} BETWEEN 1100 AND 3000",
    "glacier": "{n} % 997 = 0",
    "penguin": "{n} % 101 = 0",
    "walrus": "{n} % 10 = 0",
}


@dataclass(frozen=True)
class IndexCost:
    seconds: float
    characters: int
    index_bytes: int
    other_bytes: int


def sentences(chance: Random) -> list[str]:
    counts = Counter(re.findall("[a-z]+", " ".join(topics.values()).lower()))
    words = [word for word, _ in counts.most_common()]
    long = [word for word in words if len(word) > 4]
    words += [chance.choice(long)[:4] + chance.choice(long)[-4:] for _ in range(WORDS - len(words))]
    weights = [1 / rank for rank in range(1, WORDS + 1)]
    drawn = iter(chance.choices(words, weights, k=SENTENCES * WORDS_A_SENTENCE))
    return [" ".join(each) + "." for each in zip(*[drawn] * WORDS_A_SENTENCE, strict=True)]


class SearchedSite:
    def __init__(self) -> None:
        self.lead = User.objects.create_user("lead")
        self.token = make_token(self.lead, name="Timed")
        self.size = 0
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("CREATE TABLE sentence (id integer PRIMARY KEY, text text)")
            rows = list(enumerate(sentences(Random(0))))
            for start in range(0, SENTENCES, 250):
                values = [value for row in rows[start : start + 250] for value in row]
                cursor.execute(
                    f"INSERT INTO sentence VALUES {', '.join(['(%s, %s)'] * 250)}", values
                )
        self._fill(self._project("small"), SMALL_PROJECT)
        self.project = self._project("timed")

    def grow_to(self, size: int) -> IndexCost:
        drop_search_indexes()
        self._fill(self.project, SMALL_PROJECT + size)
        before, started = _database_bytes(), time.perf_counter()
        if warning := create_search_indexes():
            raise SystemExit(warning)
        seconds, added = time.perf_counter() - started, _database_bytes() - before
        if connection.vendor == "postgresql":
            # Over a month of work, autovacuum would have.
            connection.cursor().execute("VACUUM ANALYZE")
        characters = sum(_value(f"SELECT SUM(LENGTH(search_text)) FROM {each}") for each in TABLES)
        return IndexCost(seconds, characters, added, before)

    def _project(self, slug: str) -> Project:
        project = create_project(slug=slug, name=slug.title(), kind=AnswerKind.YES_NO, by=None)
        add_roles(project=project, user=self.lead, roles=[Role.LEAD])
        return project

    def _fill(self, project: Project, size: int) -> None:
        chains = range(self.size, size // CHAINS_A_QUESTION * CHAINS_A_QUESTION)
        others = range(chains.start // CHAINS_A_QUESTION, chains.stop // CHAINS_A_QUESTION)
        self.size = chains.stop
        as_json = """('["' || t || '"]')""" + ("::jsonb" if connection.vendor != "sqlite" else "")
        question = Question(project=project, reference="no")
        chain = Chain(project=project, model="made-up", answer="yes", is_parsed=True)
        annotation = Annotation(project=project, labelled_by="model")
        with transaction.atomic():
            _insert(question, others, _text(1, 613), text="t", fingerprint="CAST(n AS text)")
            _insert(
                chain,
                chains,
                _text(3, 0),
                question_id=f"n / {CHAINS_A_QUESTION} + 1",
                steps=as_json,
                fingerprint="CAST(n AS text)",
            )
            _insert(annotation, others, "''", chain_id=f"n * {CHAINS_A_QUESTION} + 1")
            _insert(new_revision(Content(), flags=[]), others, _text(2, 857), annotation_id="n + 1")


def _text(length: int, shift: int) -> str:
    """The SQL for row n's text."""
    n = f"(n + {shift})"
    parts = [
        f"(SELECT text FROM sentence WHERE id = {n} * {7_919 + shift + 2 * at} % {period})"
        for at, period in enumerate(PERIODS[:length])
    ]
    planted = [
        f"CASE WHEN {rows.format(n=n)} THEN ' {word}' ELSE '' END" for word, rows in PLANTED.items()
    ]
    return " || ".join([" || ' ' || ".join(parts), *planted]).replace("%", "%%")


def _insert(model: Model, numbers: range, made_text: str, /, **given: str) -> None:
    """Store a copy of a row for each number. `given` is SQL, of the number n and the text t."""
    given |= {"id": "n + 1", "search_text": "t"}
    fields = model._meta.concrete_fields
    constants = [
        field.get_db_prep_save(getattr(model, field.attname), connection)
        for field in fields
        if field.column not in given
    ]
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    values = ", ".join(given.get(field.column, "%s") for field in fields)
    connection.cursor().execute(
        f"WITH RECURSIVE numbers (n) AS (SELECT CAST({numbers.start} AS bigint) "
        f"UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {numbers.stop}), "
        f"texts AS MATERIALIZED (SELECT n, {made_text} AS t FROM numbers) "
        f"INSERT INTO {model._meta.db_table} ({columns}) SELECT {values} FROM texts",
        constants,
    )


def _database_bytes() -> int:
    if connection.vendor == "postgresql":
        return _value("SELECT pg_database_size(current_database())")
    pages = _value("PRAGMA page_count") - _value("PRAGMA freelist_count")
    return pages * _value("PRAGMA page_size")


def _value(query: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return int(cursor.fetchone()[0])
