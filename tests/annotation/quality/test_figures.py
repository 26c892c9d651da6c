from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.editor.submitting import dispute, skip, submit
from annotation.projects.error_types import add_error_type
from annotation.quality import figures
from annotation.quality.figures import figures_at_hand, renew_figures
from annotation.quality.scorecards import Scorecard
from annotation.quality.shares import Share
from annotation.rounds.models import Round
from tests import make


def revised(annotation):
    draft = annotation.draft
    submit(annotation.project, annotation.annotator.user, draft.key, make.save(draft), go_on=False)


def test_a_round_with_no_work_has_nothing_but_undefined_figures(project):
    found = figures_at_hand(make.open_round(project))

    assert set(found.agreement.alphas.values()) == {None}
    assert (found.matches_reference.value, found.median_ms, found.scorecards) == (None, None, [])


def test_agreement_is_of_the_blind_judgements_and_counts_of_the_revised(project, annotator):
    round = make.open_round(project, 2, annotators_per_chain=2)
    other = make.annotator(project)
    split = make.submitted(annotator).chain
    make.submitted(annotator)
    revised(make.submitted(other, make.clean()))
    make.submitted(other, make.flawed(steps=[1]))

    found = figures_at_hand(round)

    assert found.counts.error_types["factual_error"] == Share(4, 4)
    assert found.agreement.confusions == {("factual_error", "none"): [split.pk]}
    assert (found.agreement.same_step_pairs, found.agreement.step_pairs) == (0, 1)
    assert (found.matched_at_first, found.matches_reference) == (Share(3, 4), Share(4, 4))


def test_a_first_judgement_that_was_not_blind_is_not_compared(project, annotator):
    question = make.question(project)
    chains = [make.chain(project, question, model=name) for name in "ab"]
    round = make.open_round(project, chains, annotators_per_chain=2)
    other = make.annotator(project)
    for person, content in [(annotator, make.clean()), (annotator, None), *[(other, None)] * 2]:
        make.submitted(person, content)

    assert figures_at_hand(round).agreement.chains_compared == 1


def test_a_question_without_a_reference_matches_none(project, annotator):
    round = make.open_round(project, [make.chain(project, make.question(project, reference=""))])
    make.submitted(annotator)

    assert figures_at_hand(round).matches_reference == Share(0, 0)


def test_a_persons_scorecard(project, annotator):
    round = make.open_round(project, 4)
    skip(project, annotator.user, make.draft(annotator).key, reason="dont_know")
    done = []
    for content, ms in [(None, 10_000), (None, 20_000), (make.clean(), 90_000)]:
        draft = make.draft(annotator)
        done.append(
            submit(project, annotator.user, draft.key, make.save(draft, content, active_ms=ms))
        )
    make.reviewed(done[0].draft.annotation, "accepted")
    make.reviewed(done[1].draft.annotation, "returned")
    make.reviewed(done[1].draft.annotation, "accepted")
    dispute(project, annotator.user, done[2].draft.key, reason="It is arguable.")

    found = figures_at_hand(round)

    shares = {"accepted": Share(1, 2), "flagged": Share(1, 3)}
    assert found.scorecards == [
        Scorecard(annotator.pk, done=3, skipped=1, median_ms=20_000, **shares)
    ]
    assert found.disputes == 1


def test_gold_is_scored_by_the_first_revision_and_stays_out_of_the_counts(project, annotator):
    make.gold(project, 2)
    round = make.open_round(project, 3, gold_every=2)
    for content in (make.clean(), make.clean(), None, None):
        revised(make.submitted(annotator, content))

    found = figures_at_hand(round)

    assert (found.scorecards[0].gold, found.counts.total) == (Share(1, 2), 2)


def test_a_large_rounds_figures_are_kept_until_they_are_renewed(project, annotator, monkeypatch):
    monkeypatch.setattr(figures, "LARGEST_LIVE", 2)
    round = make.open_round(project, 3)
    assert figures_at_hand(round) is None

    kept = renew_figures(round)
    make.submitted(annotator)

    assert figures_at_hand(round) == kept
    assert renew_figures(round).counts.total == figures_at_hand(round).counts.total == 1

    add_error_type(project=project, key="rudeness", name="Rudeness", definition="It is rude.")
    assert figures_at_hand(Round.objects.get()) is None


def test_the_number_of_queries_does_not_grow_with_the_work(project):
    make.open_round(project, annotators_per_chain=2)
    counts = set()
    for _ in range(3):
        make.reviewed(make.submitted(make.annotator(project)))
        with CaptureQueriesContext(connection) as queries:
            figures_at_hand(Round.objects.get())
        counts.add(len(queries))

    assert len(counts) == 1
