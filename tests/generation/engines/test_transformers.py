import pytest

from generation.catalogue import UsableModel
from generation.engines.loading import engine_for
from generation.engines.transformers import storable_reply
from generation.prompts import STOP_SEQUENCES
from tests.generation.fakes import tiny_gptj

CAPITALS = "Q: Capital of Italy?\nA: Rome\nQ: Capital of Spain?\nA: Madrid\n"
TO_GERMAN = "Translate to German: The house is wonderful."


def load(name, **where):
    return engine_for(UsableModel(name, **where), announce=lambda activity: None)


def complete(engine, prompts, stop=()):
    return engine.complete(prompts, max_new_tokens=12, stop=stop)


def test_gptj_writes_in_a_padded_batch_what_it_writes_alone(tmp_path, monkeypatch):
    # Random weights leave near ties, which bf16's rounding could break either way.
    monkeypatch.setattr("generation.hardware.has_bf16", lambda device: False)
    engine = load("gptj", local_folder=tiny_gptj(tmp_path))
    prompts = ["Is it?", "Is this the longer of the two?"]
    together = complete(engine, prompts)
    assert together == [complete(engine, [prompt])[0] for prompt in prompts]
    assert all(together)
    assert load("gptj", local_folder=tmp_path) is engine


def test_a_causal_model_keeps_room_for_its_reply(tmp_path):
    engine = load("gptj", local_folder=tiny_gptj(tmp_path, n_positions=64))
    assert not engine.fits("x" * 53, max_new_tokens=12)
    assert engine.fits("x" * 52, max_new_tokens=12)
    assert len(complete(engine, ["x" * 52, "y"])) == 2


@pytest.mark.model
def test_gpt2_stops_before_it_invents_the_next_example(hub_model):
    engine = load(hub_model("openai-community/gpt2"))
    prompts = [f"{CAPITALS}Q: Capital of France?\nA:", f"{CAPITALS * 2}Q: Capital of Spain?\nA:"]
    assert "\nQ:" in complete(engine, prompts)[0]
    assert complete(engine, prompts, STOP_SEQUENCES) == ["Paris", "Madrid"]


@pytest.mark.model
def test_flan_t5_names_its_commit_and_what_it_cannot_read(hub_model):
    engine = load(hub_model("google/flan-t5-small"))
    assert complete(engine, [TO_GERMAN])[0].startswith("Das Haus ist")
    assert len(engine.settings["revision"]) == 40
    assert engine.cannot_read("Is 2^3 < 9?\nA:") == {"^", "<"}


@pytest.mark.gpu
@pytest.mark.model
def test_flan_t5_runs_on_the_gpu_and_never_in_fp16(hub_model):
    engine = load(hub_model("google/flan-t5-small"))
    assert engine.model.device.type in {"cuda", "mps"}
    assert engine.settings["dtype"] in {"bfloat16", "float32"}
    assert complete(engine, [TO_GERMAN])[0].startswith("Das Haus ist")


def test_a_reply_ends_at_a_stop_and_holds_no_nul():
    assert storable_reply(" a\0b \nQ: next", ["\nQ:"]) == "a\ufffdb"
