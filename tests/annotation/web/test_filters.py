import pytest

from annotation.models.annotations import Dispute
from annotation.services.annotations.work import Work
from annotation.services.editor.submit import skip
from annotation.services.review.writes import choose_final, correct
from annotation.services.rounds.sampling import ChainSample, sample_chains
from annotation.web.annotations.filters import AnnotationFilterSet
from annotation.web.questions.filters import ChainFilterSet, QuestionFilterSet, model_choices
from tests import make


def found(filters, project, rows, **data):
    return set(filters(data, rows.all(), project=project).qs)


def test_questions(project):
    asked = make.chain(project).question
    bare = make.question(project, "Is 100% of Straße dry?", "", split="test", external_id="Q7")

    def matching(**data):
        return found(QuestionFilterSet, project, project.questions, **data)

    assert matching() == {asked, bare}
    assert matching(has="chain") == matching(split="train") == {asked}
    assert matching(has="no_chain") == matching(has="no_reference") == {bare}
    assert matching(search="OF  STRASSE") == matching(search="%") == matching(search="Q7") == {bare}
    assert matching(search="_") == matching(search="dry", split="train") == set()


def test_chains(project, annotator, lead):
    split, skipped = make.chain(project, model="b"), make.chain(project, steps=["Émus run."])
    unparsed = make.chain(project, make.question(project, "Why?", split="test"), steps=[])
    (item,) = make.gold(project)
    round = make.open_round(project, [skipped])
    skip(project, annotator.user, make.draft(annotator).key, reason="dont_know")
    round.assignments.create(chain=item.chain, purpose="gold")
    make.annotation(split, make.clean())
    choose_final(make.annotation(split), revision=1, by=lead)
    make.annotation(unparsed, state="rejected")

    def matching(**data):
        return found(ChainFilterSet, project, project.chains, **data)

    assert (
        matching(model="b") == matching(state="disagreeing") == matching(state="final") == {split}
    )
    assert matching(search="émus") == matching(round=round.pk) == {skipped}
    assert matching(state="skipped") == {skipped}
    assert matching(search="why") == matching(split="test") == {unparsed}
    assert matching(state="unparsed") == {unparsed}
    assert matching(state="gold") == matching(round=make.qualification(project).pk) == {item.chain}
    assert matching(state="annotated") == {split, item.chain}
    assert matching(state="not_annotated") == {skipped, unparsed}


def test_annotations(project, annotator, lead):
    round = make.open_round(project, 1)
    corrected = make.submitted(annotator, make.clean())
    correct(corrected, Work.of(make.flawed("missing_facts")), revision=1, by=lead)
    choose_final(corrected, revision=2, by=lead)
    disputed = make.annotation(corrected.chain, make.flawed(description="Nonsense."))
    Dispute.objects.create(annotation=disputed, reason="It is arguable.")
    gold = make.annotation(make.chain(project, answer="no"), make.clean("no"), purpose="gold")

    def matching(**data):
        return found(AnnotationFilterSet, project, project.annotations, **data)

    assert matching(round=round.pk) == matching(annotator=annotator.pk) == {corrected}
    assert matching(state="accepted") == matching(type="missing_facts") == {corrected}
    assert matching(only="missed") == matching(only="faulted") == {corrected}
    assert matching(only="final") == matching(flag="none", state="counting") == {corrected}
    assert matching(flag="any") == matching(flag="thin_description") == {disputed}
    assert matching(only="disputed") == {disputed}
    assert matching(type="none") == matching(only="gold") == {gold}
    assert matching(state="counting") == matching(only="disagreeing") == {corrected, disputed}


def test_an_annotation_is_found_by_its_question_its_chain_and_its_latest_words(project, lead):
    chain = make.chain(project, make.question(project, "Do kiwis swim?"), steps=["A.", "Moas did."])
    annotation = make.annotation(chain, make.flawed(description="The first thing I said."))
    correct(
        annotation, Work.of(make.flawed(description="What the lead said.")), revision=1, by=lead
    )
    make.annotation(make.chain(project))

    def matching(search):
        return found(AnnotationFilterSet, project, project.annotations, search=search)

    assert matching("KIWIS") == matching("moas") == matching("lead said") == {annotation}
    assert matching("first thing") == set()


@pytest.mark.parametrize("data", [{"state": "lost"}, {"round": "0"}, {"search": "a\0"}])
def test_a_filter_that_cannot_be_read_matches_nothing(project, data):
    make.annotation(make.chain(project))

    assert found(AnnotationFilterSet, project, project.annotations, **data) == set()


def test_metadata(project):
    odd = {"level": 2, "7": "%s", "a__b": True, "contains": "x=y", 'q"': "null", "é": 0.5}
    first, second, bare = (
        make.annotation(make.chain(project, make.question(project, metadata=metadata)))
        for metadata in (odd, {"level": "2", "a__b": "false"}, {})
    )

    def matching(wanted):
        annotations = found(AnnotationFilterSet, project, project.annotations, metadata=wanted)
        chains = found(ChainFilterSet, project, project.chains, metadata=wanted)
        questions = found(QuestionFilterSet, project, project.questions, metadata=wanted)
        sampled = sample_chains(project, ChainSample(metadata=wanted, takes_used=True))
        assert chains == {each.chain for each in annotations}
        assert questions == {each.question for each in chains}
        assert set(sampled) == {each.pk for each in chains}
        return annotations

    assert matching("") == {first, second, bare}
    assert matching("level") == matching("level = 2") == {first, second}
    for wanted in ("7=%s", "a__b=true", "contains=x=y", 'q"=null', "é=0.5"):
        assert matching(wanted) == {first}
    assert matching("level=3") == matching("a__b=1") == matching("$.level") == set()


def test_each_model_of_the_project_is_offered_once(project):
    for model in ("b", "", "É", "a", "b", "B"):
        make.chain(project, model=model)
    make.chain(make.project("other"), model="c")

    assert [name for name, _ in model_choices(project)] == ["B", "a", "b", "É"]
