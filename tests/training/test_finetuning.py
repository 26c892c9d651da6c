import pytest
import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from accounts.refusal import Refusal
from generation.catalogue import UsableModel
from generation.checkpoints import Checkpoint
from tests.generation.fakes import tiny_gptj
from training.config import TrainingConfig
from training.examples import Pair, Task
from training.finetuning import FineTuning

PAIRS = [
    Pair(Task.ANSWER, "Can emus fly?", "The answer is no because Emus are heavy."),
    Pair(Task.ANSWER, "Can owls fly?", "The answer is yes because Owls have wings."),
]


def train(model, folder, **settings):
    tuning = FineTuning(Checkpoint(model), TrainingConfig(**settings), seed=0)
    losses = []
    tuning.train(
        tuning.encode(PAIRS),
        folder,
        on_step=lambda done, total: None,
        on_loss=lambda step, loss: losses.append(loss),
    )
    return tuning, losses


def output_of(model, tokenizer):
    prompt = tokenizer(PAIRS[0].prompt, return_tensors="pt")
    written = model.cpu().generate(
        **prompt, max_new_tokens=50, output_logits=True, return_dict_in_generate=True
    )
    return tokenizer.decode(written.sequences[0], skip_special_tokens=True), written.logits


def assert_reloads_the_same(tuning, folder, loader):
    text, logits = output_of(tuning.model, tuning.tokenizer)
    reloaded = loader.from_pretrained(folder)
    text_again, logits_again = output_of(reloaded, AutoTokenizer.from_pretrained(folder))
    assert text_again == text
    torch.testing.assert_close(logits_again, logits, atol=1e-4, rtol=1e-4)
    assert reloaded.config.use_cache
    return text


@pytest.fixture
def gptj(tmp_path):
    return UsableModel("gptj", local_folder=tiny_gptj(tmp_path / "base"))


@pytest.mark.model
@pytest.mark.parametrize("device", ["cpu", pytest.param(None, marks=pytest.mark.gpu, id="gpu")])
def test_flan_t5_learns_and_reloads_the_same(hub_model, tmp_path, monkeypatch, device):
    if device:
        monkeypatch.setattr("generation.hardware.best_device", lambda: device)
    model = UsableModel(hub_model("google/flan-t5-small"))
    tuning, losses = train(model, tmp_path, max_steps=12, learning_rate=1e-3)
    assert (tuning.device == "cpu") == (device == "cpu")
    assert losses[-1] < losses[0] / 3
    text = assert_reloads_the_same(tuning, tmp_path, AutoModelForSeq2SeqLM)
    assert text.startswith("The answer is")


def test_a_causal_model_learns_to_reply_and_stop_and_reloads_the_same(gptj, tmp_path):
    tuning, losses = train(gptj, tmp_path, min_steps=150, learning_rate=1e-2)
    assert losses[-1] < losses[0] / 10
    text = assert_reloads_the_same(tuning, tmp_path, AutoModelForCausalLM)
    assert text == f"{PAIRS[0].prompt} {PAIRS[0].target}"


def test_a_loss_that_is_no_number_ends_the_run(gptj, tmp_path):
    with pytest.raises(Refusal, match="lower learning rate"):
        train(gptj, tmp_path, learning_rate=1e30)


def test_refuses_a_model_too_large_to_train(gptj, tmp_path, monkeypatch):
    room_to_run = 8 * Checkpoint(gptj).parameters
    monkeypatch.setattr("generation.hardware.memory_of", lambda device: room_to_run)
    with pytest.raises(Refusal, match="too little memory to train gptj"):
        train(gptj, tmp_path)
