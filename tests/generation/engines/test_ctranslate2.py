import weakref

import pytest

from generation.catalogue import UsableModel
from generation.engines.loading import engine_for, unload
from tests.generation.fakes import tiny_gptj


def load(folder, engine="ctranslate2"):
    return engine_for(UsableModel("gptj", local_folder=folder), engine, announce=lambda _: None)


def test_gptj_writes_and_scores_as_it_does_in_transformers(tmp_path, monkeypatch):
    monkeypatch.setattr("generation.hardware.has_bf16", lambda device: False)
    prompts, said = [f"Is {7**power} odd?" for power in range(20)], []
    for name in ("transformers", "ctranslate2"):
        engine = load(tmp_path if said else tiny_gptj(tmp_path), name)
        # A stop that comes early in some replies and not in others, over more than one batch.
        stop = (
            said[0][0] if said else engine.complete(prompts, max_new_tokens=3, stop=())[0].text[-1]
        )
        replies = engine.complete(prompts, max_new_tokens=12, stop=[stop])
        said.append((stop, replies, engine.log_likelihoods(prompts, ["no"])))
    (_, expected, expected_scores), (_, replies, scores) = said
    assert replies == expected
    assert {reply.is_cut_off for reply in replies} == {True, False}
    assert [each for [each] in scores] == pytest.approx([it for [it] in expected_scores], abs=1e-3)


def test_what_its_threads_hold_does_not_keep_the_engine_alive(tmp_path):
    engine, held = load(tiny_gptj(tmp_path)), []

    class Runner:
        def generate_batch(self, prompts, callback, **_):
            held.append(callback)
            return []

    engine._runner = Runner()
    engine.complete([], max_new_tokens=1, stop=["."])
    alive = weakref.ref(engine)
    del engine
    unload()
    assert (len(held), alive()) == (1, None)
