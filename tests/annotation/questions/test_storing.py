from annotation.questions.models import Chain
from annotation.questions.storing import add_chains
from tests import make


def test_a_chain_is_stored_once_and_its_twins_get_its_id(project):
    stored = make.chain(project)
    chains = [
        Chain(question=stored.question, model=model, answer="yes", steps=make.STEPS)
        for model in (stored.model, "other/model", "other/model")
    ]

    [added] = add_chains(project, chains)

    assert [chain.pk for chain in chains] == [stored.pk, added.pk, added.pk]
    assert project.chains.count() == 2
