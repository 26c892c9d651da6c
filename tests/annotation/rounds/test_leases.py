from annotation.annotations.models import Annotation
from annotation.editor.drafts import current_work, save_draft
from annotation.projects.team import set_roles
from annotation.rounds.leases import release
from tests import make


def test_a_place_is_anyones_once_its_lease_expires(project, annotator):
    make.open_round(project, 1)
    held, other = make.draft(annotator), make.annotator(project)
    assert make.draft(other) is None

    make.leases_expire()

    assert make.draft(other).chain == held.chain


def test_a_release_leaves_finished_places_and_what_was_typed(project, annotator):
    round = make.open_round(project, 2)
    make.submitted(annotator)
    held = make.draft(annotator)
    save = make.save(held)
    save_draft(project, annotator.user, held.key, save)

    assert release(round.assignments.all()) == 1
    assert round.assignments.get(annotator=annotator).is_done
    assert current_work(make.draft(annotator)) == save.work


def test_a_released_gold_item_does_not_become_a_place(project, annotator):
    make.gold(project)
    round = make.qualification(project)
    make.draft(annotator)

    assert release(round.assignments.all()) == 1
    assert not round.assignments.exists()


def test_removing_a_person_keeps_their_work_and_frees_their_place(project, annotator):
    make.open_round(project, 2)
    done, held = make.submitted(annotator), make.draft(annotator)

    set_roles(project=project, user=annotator.user, roles=[])

    assert Annotation.objects.counting().get() == done
    assert make.draft(annotator) is None
    assert make.draft(make.annotator(project)).chain == held.chain
