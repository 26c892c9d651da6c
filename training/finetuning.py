"""Full fine-tuning with transformers' Trainer. It knows no job and no row."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import (
    DataCollatorForSeq2Seq,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from accounts.refusal import Refusal
from generation import hardware
from generation.checkpoints import Checkpoint
from training.config import TrainingConfig
from training.encoding import Encoded, encode
from training.examples import Pair

# In fp32: a weight, its gradient and AdamW's two averages.
BYTES_PER_PARAMETER = 16
MOST_LOSSES = 200
WARM_UP = 0.1

# Called with the steps done and all steps, and with a step and its loss.
OnStep = Callable[[int, int], None]
OnLoss = Callable[[int, float], None]


class FineTuning:
    def __init__(self, base: Checkpoint, config: TrainingConfig, *, seed: int) -> None:
        self.base, self.config, self.seed = base, config, seed
        self.device = hardware.best_device()
        self.uses_bf16 = hardware.has_bf16(self.device)
        base.require_room(self.device, bytes_each=BYTES_PER_PARAMETER, to="train")
        base.download()
        self.tokenizer = base.load_tokenizer()
        # Padding on the left would shift a causal model's positions.
        self.tokenizer.padding_side = "right"
        # The weights stay in fp32 even under bf16, in which small updates would round to nothing.
        self.model = base.load_model(torch.float32)

    def encode(self, pairs: Sequence[Pair]) -> Encoded:
        is_seq2seq, length = self.base.is_seq2seq, self.base.length
        return encode(pairs, self.tokenizer, self.config, is_seq2seq=is_seq2seq, length=length)

    def train(self, encoded: Encoded, folder: Path, *, on_step: OnStep, on_loss: OnLoss) -> None:
        """Train, and leave a standard Hugging Face folder. A callback stops it by raising."""
        trainer = Trainer(
            model=self.model,
            args=self._arguments(folder, self.config.steps_for(len(encoded.examples))),
            train_dataset=encoded.examples,
            processing_class=self.tokenizer,
            data_collator=DataCollatorForSeq2Seq(self.tokenizer),
            callbacks=[_Reporter(on_step, on_loss)],
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train()
        self.model = trainer.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False)
        # Trainer turns the cache off, and a model saved so would write slowly ever after.
        self.model.config.use_cache = True
        self.model.eval().save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _arguments(self, folder: Path, steps: int) -> TrainingArguments:
        return TrainingArguments(
            output_dir=str(folder),
            max_steps=steps,
            per_device_train_batch_size=self.config.batch_size,
            learning_rate=self.config.learning_rate,
            warmup_steps=int(steps * WARM_UP),
            train_sampling_strategy="group_by_length",
            seed=self.seed,
            use_cpu=self.device == "cpu",
            bf16=self.uses_bf16,
            dataloader_pin_memory=self.device == "cuda",
            logging_steps=math.ceil(steps / MOST_LOSSES),
            logging_first_step=True,
            # Or a loss that is no number is reported as the last one that was.
            logging_nan_inf_filter=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )


class _Reporter(TrainerCallback):  # type: ignore[misc]
    def __init__(self, on_step: OnStep, on_loss: OnLoss) -> None:
        self._on_step, self._on_loss = on_step, on_loss

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._on_step(0, state.max_steps)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_log |= state.global_step == state.max_steps
        self._on_step(state.global_step, state.max_steps)

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "loss" not in logs:
            return
        if not math.isfinite(logs["loss"]):
            raise Refusal(
                f"The loss stopped being a number at step {state.global_step:,}. "
                "Start a run with a lower learning rate."
            )
        self._on_loss(state.global_step, logs["loss"])
