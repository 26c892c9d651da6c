"""Whoever changes a question's annotations holds that question's row lock.

Locks are taken in one order, so that writers never wait for each other in a ring: the annotator,
then questions by id, then whatever hangs on them.
"""

from collections.abc import Collection

from annotation.questions.models import Question


def lock_questions(ids: Collection[int]) -> None:
    questions = Question.objects.filter(pk__in=ids).order_by("pk")
    list(questions.select_for_update(no_key=True).values_list("pk"))
