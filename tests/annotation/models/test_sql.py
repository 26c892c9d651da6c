from django.forms import model_to_dict
from django.utils import timezone

from annotation.models.annotations import Annotation, Revision
from annotation.models.editor import Draft
from annotation.models.projects import Project
from annotation.models.sql import Statement, save_row
from tests import make


def typed(row):
    values = model_to_dict(row, fields=[field.name for field in row._meta.concrete_fields])
    return {name: (isinstance(value, bool), value) for name, value in values.items()}


def test_rows_are_read_as_a_queryset_reads_them(project, annotator):
    make.open_round(project)
    make.submitted(annotator, make.flawed(description="100% ‘wrong’, FOR UPDATE %(key)s"))
    joined = Statement(
        """
        SELECT draft.*, annotation.*, revision.*, revision.data -> 'subquestions' IS NULL
        FROM annotation_draft draft
        JOIN annotation_annotation annotation ON annotation.id = draft.annotation_id
        JOIN annotation_revision revision ON revision.annotation_id = annotation.id
        WHERE draft.key = %(key)s AND revision.created_at <= %(now)s
        FOR NO KEY UPDATE OF draft
        """,
        *(Draft, Annotation, Revision),
    )
    expected = [model.objects.get() for model in (Draft, Annotation, Revision)]

    *found, is_null = joined.first(key=expected[0].key, now=timezone.now())

    assert list(map(typed, found)) == list(map(typed, expected))
    assert not is_null
    assert joined.first(key=expected[0].key, now=project.created_at) is None


def test_rows_are_stored_as_save_stores_them(project, annotator):
    make.open_round(project)
    draft = make.draft(annotator)
    draft.work, draft.saw_reference = {"text": "100% ‘so’\r\n%(id)s", "none": None}, True
    other = Project(slug="other", name="%s", answer_kind="text")
    for row in (draft, other):
        save_row(row)
        assert typed(type(row).objects.get(pk=row.pk)) == typed(row)
    draft.work = None
    save_row(draft)
    assert Draft.objects.get(work__isnull=True) == draft


def test_a_row_can_be_saved_again(project):
    [(read,)] = Statement("SELECT project.* FROM annotation_project project", Project).rows()
    read.name = "Renamed"
    read.save()
    assert Project.objects.get().name == "Renamed"
